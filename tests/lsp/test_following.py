import random

from lsp.editor import edited
from lsprotocol.converters import get_converter
from pygls.workspace import PositionCodec

from gaze.lsp.documents import Document
from gaze.lsp.edits import text_edits
from gaze.lsp.following import Following, MeasuredText
from gaze.lsp.messages import Rewrite
from gaze.model.range import Range
from gaze.project.line_prints import print_of

FUNCTIONS = [[f"def f{n}(x):", f"    y = x + {n}", "    return (x, y)", ""] for n in range(6)]


def test_an_expression_is_found_in_its_own_function_after_any_edits():
    before = [line for function in FUNCTIONS for line in function]
    for seed in range(300):
        chance = random.Random(seed)
        measured = MeasuredText([print_of(line) for line in before])
        measured.learn(before)
        kept = sorted(chance.sample(range(6), 5))
        if chance.random() < 0.3:
            kept.append(kept.pop(0))
        now, expected = [], {}
        for number in kept:
            header, first, last, _ = FUNCTIONS[number]
            indent = "    " * chance.randrange(2)
            if number != kept[-1]:
                last = chance.choice([last, last + "  # é", last.replace("(x", "(-x * 2")])
            now += [header, first, *["    pass"] * chance.randrange(3), indent + last, ""]
            column = now[-2].rindex("y") + 1
            expected[number] = Range(len(now) - 1, column, len(now) - 1, column + 1)
        file, found = Following.of_file(measured, now), {}
        for number in range(6):
            if function := file.function(4 * number + 1, 4 * number + 3):
                found[number] = function.expression(Range(4 * number + 3, 16, 4 * number + 3, 17))
        assert found == expected, seed


def test_the_edits_of_a_rewrite_give_its_text():
    converter = get_converter()
    for seed in range(300):
        chance = random.Random(seed)
        before, after = (
            chance.choices(["a", "😀", "", "\x0c"], k=chance.randint(1, 5)) for _ in "ab"
        )
        text = "\n".join(before)
        document = Document("file:///a", text, 1, PositionCodec())
        edits = converter.unstructure(text_edits(Rewrite("a", before, after), document))
        assert edited(text, edits) == "\n".join(after), seed

"""Pieces of tiny Go projects."""

MODULE = {"go.mod": "// The shop.\nmodule example.com/shop\n\ngo 1.22\n"}
ADD = "package shop\n\nfunc Add(a, b int) int { return a + b }\n"


def go_test(*tests, imports=(), package="shop", **named):
    used = "".join(f'import "{name}"\n' for name in ("testing", *imports))
    bodies = (
        f"func Test{name}(t *testing.T) {{\n{body}\n}}\n"
        for name, body in (*enumerate(tests), *named.items())
    )
    return f"package {package}\n{used}" + "".join(bodies)


def expects(condition):
    return f'if !({condition}) {{ t.Error("wrong") }}'


def returning_true(*names):
    """Each function has one boolean mutant."""
    return "".join(f"func {name}() bool {{\n\treturn true\n}}\n" for name in names)


def mutate(project, *arguments, status=0, env=None):
    result = project.gaze("mutate", "--format=json", *arguments, env=env)
    assert result.status == status, str(result)
    return result


def statuses(report):
    return {mutant["function"]: mutant["status"] for mutant in report.json["mutants"]}


def notes(report, code):
    return [each["message"] for each in report.json["diagnostics"] if each["code"] == code]


def assert_as_marked(project, report):
    """Every mutant's line ends in a comment with the statuses of its mutants."""
    found, marked = {}, {}
    for mutant in report.json["mutants"]:
        found.setdefault((mutant["file"], mutant["line"]), set()).add(mutant["status"])
    for file in project.root.rglob("*.go"):
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if "// want " in line:
                place = file.relative_to(project.root).as_posix(), number
                marked[place] = set(line.partition("// want ")[2].split())
    assert found == marked

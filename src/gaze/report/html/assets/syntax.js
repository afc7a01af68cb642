const QUOTED = String.raw`"(?:\\[^]|[^"\\\n])*"|'(?:\\[^]|[^'\\\n])*'`;
const TOKEN_KINDS = ["comment", "string", "keyword", "number"];
const GRAMMARS = {
  python: grammar(
    "#.*",
    String.raw`"""(?:\\[^]|[^\\])*?"""|'''(?:\\[^]|[^\\])*?'''|${QUOTED}`,
    `False None True and as assert async await break class continue def del elif else except
     finally for from global if import in is lambda nonlocal not or pass raise return try while
     with yield`,
  ),
  go: grammar(
    String.raw`//.*|/\*[^]*?\*/`,
    "`[^`]*`|" + QUOTED,
    `break case chan const continue default defer else fallthrough false for func go goto if import
     interface map nil package range return select struct switch true type var`,
  ),
};

function grammar(comment, string, keywords) {
  const keyword = keywords.split(/\s+/).join("|");
  return new RegExp(String.raw`(${comment})|(${string})|\b(${keyword})\b|\b(\d[\w.]*)`, "g");
}

// For each line, its pieces as [kind, text]. A string or a comment may span lines.
function tokenize(lines, language) {
  const text = lines.join("\n");
  const tokens = [[]];
  let done = 0;

  function take(kind, end) {
    for (const [index, piece] of text.slice(done, end).split("\n").entries()) {
      if (index) tokens.push([]);
      if (piece) tokens.at(-1).push([kind, piece]);
    }
    done = end;
  }

  for (const match of language in GRAMMARS ? text.matchAll(GRAMMARS[language]) : []) {
    take("", match.index);
    take(TOKEN_KINDS[match.slice(1).findIndex(Boolean)], match.index + match[0].length);
  }
  take("", text.length);
  return tokens;
}

// A diff's lines. Where one line replaces another, the words that differ are marked.
function diffLines(lines) {
  const paired = lines.length === 2 && lines[0][0] !== lines[1][0];
  const texts = lines.map((line) => line.slice(1).match(/[\p{L}\p{N}_]+|[<>=!&|*/+-]+|[^]/gu) ?? []);
  let [start, end] = [0, 0];
  if (paired) {
    const [old, now] = texts;
    const shorter = Math.min(old.length, now.length);
    while (start < shorter && old[start] === now[start]) start++;
    while (end < shorter - start && old.at(-end - 1) === now.at(-end - 1)) end++;
  }
  return texts.map((text, index) => {
    const sign = lines[index][0];
    const cuts = [[0, start], [start, text.length - end], [text.length - end]];
    const [before, changed, after] = cuts.map((cut) => text.slice(...cut).join(""));
    const marked = paired && changed ? element("mark", {}, changed) : changed;
    return element(sign === "+" ? "ins" : "del", {}, `${sign} `, before, marked, after);
  });
}

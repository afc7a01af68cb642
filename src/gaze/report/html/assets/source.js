const LINES_AT_A_TIME = 2000;
const [ASIDE, MISSED] = [0, 2];

// One file at a time, and a very long one in parts.
class SourceView {
  constructor(section) {
    this.section = section;
    this.select = section.querySelector("select");
    this.listing = section.querySelector(".listing");
    this.blocks = section.querySelectorAll("script");
    this.select.addEventListener("change", () => {
      keepPlace(section);
      history.pushState(null, "", address("source", { file: this.select.value }));
      this.show({ file: this.select.value });
    });
    section.querySelector("#previous").addEventListener("click", () => this.step(-1));
    section.querySelector("#next").addEventListener("click", () => this.step(1));
    // Whichever line the reader last used is the one to step from.
    for (const type of ["focusin", "click"]) {
      this.listing.addEventListener(type, ({ target }) => {
        const row = target.closest("[data-line]");
        if (row) this.choose(Number(row.dataset.line));
      });
    }
  }

  show({ file, line }) {
    const files = [...this.select.options].map(({ value }) => value);
    const index = files.indexOf(file ?? files[0]);
    const unknown = this.section.querySelector("#unknown");
    unknown.querySelector("code").textContent = file;
    unknown.hidden = index >= 0;
    this.listing.hidden = index < 0;
    if (index < 0) return this.unload();
    if (index !== this.index) this.load(index);
    this.goTo(Number(line) || 0);
  }

  unload() {
    this.index = this.select.selectedIndex = -1;
    this.missed = [];
    this.section.querySelector("#changed").hidden = true;
    this.drawStatus();
  }

  load(index) {
    const [lines, language, headings, notes, gaps] = JSON.parse(this.blocks[index].textContent);
    this.index = this.select.selectedIndex = index;
    this.tokens = lines && tokenize(lines, language);
    this.headings = Map.groupBy(headings, ([line]) => line);
    const named = notes.map(([line, key, title, tag, weight, fields, parts, diff, fix]) => {
      return { line, key, title, tag, weight, missed: weight === MISSED, fields, parts, diff, fix };
    });
    named.sort((a, b) => a.line - b.line || b.weight - a.weight || worstFirst(a.key, b.key));
    this.notes = Map.groupBy(named, (note) => note.line);
    this.missed = [...new Set(named.filter((note) => note.missed).map((note) => note.line))];
    const numbers = (lines ?? []).map((_, index) => index + 1);
    const every = new Set([...numbers, ...this.headings.keys(), ...this.notes.keys()]);
    this.numbers = [...every].sort((a, b) => a - b);
    this.part = null;
    this.gaps = gaps;
    this.section.querySelector("#changed").hidden = Boolean(lines);
  }

  goTo(line) {
    const part = Math.floor(Math.max(0, this.numbers.indexOf(line)) / LINES_AT_A_TIME);
    if (part !== this.part) this.drawPart(part);
    const row = this.choose(line);
    if (row) {
      const toggle = row.querySelector("button");
      if (toggle?.ariaExpanded === "false") toggle.click();
      if (!toggle) row.tabIndex = -1;
      (toggle ?? row).focus({ preventScroll: true });
      row.scrollIntoView();
    } else {
      scrollTo(0, 0);
    }
  }

  choose(line) {
    const row = this.listing.querySelector(`[data-line="${line}"]`);
    this.line = line;
    this.listing.querySelector(".current")?.classList.remove("current");
    row?.classList.add("current");
    this.drawStatus();
    remember("source", { file: this.select.value, line });
    return row;
  }

  step(direction) {
    const { missed, line } = this;
    const found =
      direction > 0
        ? (missed.find((each) => each > line) ?? missed[0])
        : (missed.findLast((each) => each < line) ?? missed.at(-1));
    if (found) this.goTo(found);
  }

  drawStatus() {
    const total = this.missed.length;
    const position = this.missed.indexOf(this.line) + 1;
    const lines = total ? `${plural(this.gaps, "gap")} on ${plural(total, "line")}` : "No gaps";
    const status = position ? `${lines}; at ${position} of ${total}` : lines;
    this.section.querySelector("[role=status]").textContent = this.index < 0 ? "" : status;
    for (const button of this.section.querySelectorAll(".toolbar button")) button.disabled = !total;
  }

  drawPart(part) {
    const [start, end] = [part * LINES_AT_A_TIME, (part + 1) * LINES_AT_A_TIME];
    const link = (position, text) => {
      const line = this.numbers[position];
      const href = address("source", { file: this.select.value, line });
      return line ? [element("a", { className: "part", href }, text)] : [];
    };
    this.part = part;
    this.listing.replaceChildren(
      ...link(start - 1, "Earlier lines"),
      ...this.numbers.slice(start, end).map((number) => this.drawLine(number)),
      ...link(end, "Later lines"),
    );
  }

  drawLine(number) {
    const pieces = this.tokens?.[number - 1] ?? [];
    const code = element("code", {});
    for (const [kind, text] of pieces) code.append(kind ? span(kind, text) : text);
    const line = element("div", { className: "line" }, span("number", String(number)), code);
    const row = element("div", {}, ...(this.headings.get(number) ?? []).map(drawHeading), line);
    row.dataset.line = number;
    const notes = this.notes.get(number);
    if (notes) {
      const [worst] = notes;
      if (worst.missed) line.classList.add("missed", BADGES[worst.key][2]);
      const toggle = drawToggle(row, notes, number);
      line.append(toggle);
      // Code that no test reaches comes in long stretches, where the notes would bury it.
      if (!this.tokens || (worst.missed && BADGES[worst.key][2] !== "cold")) toggle.click();
    }
    return row;
  }
}

function drawHeading([, name, figures, key]) {
  const parts = [element("b", { className: "name" }, name), key && badge(key)];
  return element("div", { className: "heading" }, ...parts, span("muted", figures));
}

function wording({ key, weight }) {
  return BADGES[key][1] + (weight === ASIDE ? ", not scored" : "");
}

function drawToggle(row, notes, number) {
  const groups = [...Map.groupBy(notes, wording)];
  const spoken = groups.map(([words, { length }]) => `${length} ${words}`).join(", ");
  const badges = groups.map(([words, group]) => {
    const text = notes.length > 1 ? group.length : words;
    return badge(group[0].key, { text, quiet: group[0].weight === ASIDE });
  });
  const toggle = element(
    "button",
    { ariaExpanded: "false", ariaLabel: `Line ${number}: ${spoken}`, title: spoken },
    ...badges,
  );
  toggle.addEventListener("click", () => {
    const panel = row.querySelector(".notes");
    toggle.ariaExpanded = String(!panel);
    if (panel) return panel.remove();
    const drawn = notes.map((note) => drawNote(note, note.missed || notes.length === 1));
    row.append(element("div", { className: "notes" }, ...drawn));
  });
  return toggle;
}

function drawNote({ key, title, tag, weight, fields, parts, diff, fix }, open) {
  const quiet = weight === ASIDE;
  const summary = element("summary", {}, badge(key, { quiet }), " ", ...quoting(title), " ");
  if (tag) summary.append(span("muted", tag));
  const change = diff.length && element("pre", {}, ...diffLines(diff));
  const items = parts.map(([key, name, facts]) =>
    element("li", {}, badge(key, { quiet }), " ", ...quoting(name), drawFields(facts)),
  );
  const list = items.length && element("ul", { className: "parts" }, ...items);
  return element("details", { open }, summary, change, list, drawFix(fix), drawFields(fields));
}

function drawFields(fields) {
  const terms = fields.flatMap(([label, text, isCode], index) => [
    label !== fields[index - 1]?.[0] && element("dt", {}, label),
    element("dd", {}, ...(isCode ? [element("code", {}, text)] : label === "Missed" ? quoting(text) : [text])),
  ]);
  return terms.length && element("dl", {}, ...terms);
}

// A whole diff, with its file and its context, as `templates/parts.html` draws it too.
function drawFix(lines) {
  const drawn = lines.map(([tag, text]) => element(tag, {}, text));
  const caption = element("figcaption", {}, "Proved fix");
  return lines.length && element("figure", { className: "fix" }, caption, element("pre", {}, ...drawn));
}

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
      this.show({ file: this.select.value });
    });
    section.querySelector("#previous").addEventListener("click", () => this.step(-1));
    section.querySelector("#next").addEventListener("click", () => this.step(1));
    // Whichever line the reader last used is the one to step from.
    this.listing.addEventListener("focusin", ({ target }) => {
      this.line = Number(target.closest("[data-line]")?.dataset.line ?? this.line);
      this.drawStatus();
    });
  }

  show({ file, line }) {
    const index = Math.max(0, [...this.select.options].findIndex(({ value }) => value === file));
    if (index !== this.index) this.load(index);
    this.goTo(Number(line) || 0);
  }

  load(index) {
    const [lines, language, headings, notes] = JSON.parse(this.blocks[index].textContent);
    this.index = this.select.selectedIndex = index;
    this.tokens = lines && tokenize(lines, language);
    this.headings = Map.groupBy(headings, ([line]) => line);
    const named = notes.map(([line, key, title, tag, weight, fields, diff]) => {
      return { line, key, title, tag, weight, missed: weight === MISSED, fields, diff };
    });
    named.sort((a, b) => a.line - b.line || b.weight - a.weight || worstFirst(a.key, b.key));
    this.notes = Map.groupBy(named, (note) => note.line);
    this.missed = [...new Set(named.filter((note) => note.missed).map((note) => note.line))];
    const numbers = (lines ?? []).map((_, index) => index + 1);
    const every = new Set([...numbers, ...this.headings.keys(), ...this.notes.keys()]);
    this.numbers = [...every].sort((a, b) => a - b);
    this.part = null;
    this.section.querySelector(".notice").hidden = Boolean(lines);
  }

  goTo(line) {
    const part = Math.floor(Math.max(0, this.numbers.indexOf(line)) / LINES_AT_A_TIME);
    if (part !== this.part) this.drawPart(part);
    this.line = line;
    this.listing.querySelector(".current")?.classList.remove("current");
    const row = this.listing.querySelector(`[data-line="${line}"]`);
    if (row) {
      row.classList.add("current");
      const toggle = row.querySelector("button");
      if (toggle?.ariaExpanded === "false") toggle.click();
      if (!toggle) row.tabIndex = -1;
      (toggle ?? row).focus({ preventScroll: true });
      row.scrollIntoView();
    } else {
      scrollTo(0, 0);
    }
    this.drawStatus();
    remember("source", { file: this.select.value, line });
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
    const lines = `${total || "No"} ${total === 1 ? "line" : "lines"} to look at`;
    const status = position ? `${lines}; at ${position} of ${total}` : lines;
    this.section.querySelector("[role=status]").textContent = status;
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

function drawNote({ key, title, tag, weight, fields, diff }, open) {
  const parts = [badge(key, { quiet: weight === ASIDE }), " ", ...quoting(title), " "];
  const summary = element("summary", {}, ...parts, tag && span("muted", tag));
  const terms = fields.flatMap(([label, text, isCode], index) => [
    label !== fields[index - 1]?.[0] && element("dt", {}, label),
    element("dd", {}, isCode ? element("code", {}, text) : text),
  ]);
  const change = diff.length && element("pre", {}, ...diffLines(diff));
  return element("details", { open }, summary, change, element("dl", {}, ...terms));
}

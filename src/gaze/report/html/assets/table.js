// Laying rows out is most of what a key in the filter costs, so the first batch is small.
const [FIRST_ROWS, MORE_ROWS] = [40, 200];
const LARGEST_FIRST = new Set(["count", "score", "change"]);
const SEARCHED = new Set(["link", "text", "quoting"]);

// Filters and sorts plain arrays, and draws only the first rows.
class TableView {
  constructor(section, name) {
    const [columns, rows] = JSON.parse(section.querySelector("script").textContent);
    this.section = section;
    this.name = name;
    this.columns = columns.map(([title, kind, limit]) => ({ title, kind, limit }));
    this.facet = this.columns.findIndex((column) => column.kind === "badge");
    this.rows = rows.map(([file, line, cells], index) => {
      const searched = cells.filter((_, column) => SEARCHED.has(this.columns[column].kind));
      const status = BADGES[cells[this.facet]]?.[1] ?? "";
      const text = `${searched.join(" ")} ${status} ${file}:${line ?? ""}`.toLowerCase();
      return { file, line, cells, index, text };
    });
    this.input = section.querySelector("input");
    this.body = section.querySelector("tbody");
    this.more = section.querySelector(".more");
    this.input.addEventListener("input", () => this.change({ filter: this.input.value }));
    this.input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing) return;
      event.preventDefault();
      this.body.querySelector("a")?.focus();
    });
    this.more.addEventListener("click", () => this.drawMore()?.querySelector("a")?.focus());
    this.drawHeadings();
    this.drawFacets();
  }

  show(parameters, drawn = 0) {
    this.state = {};
    this.input.value = parameters.filter ?? "";
    this.change(parameters);
    while (this.body.rows.length < drawn && !this.more.hidden) this.drawMore();
  }

  change(parameters) {
    const { filter = "", only, rows, sort, order } = Object.assign(this.state, parameters);
    const words = filter.toLowerCase().split(/\s+/);
    const picked = rows && new Set(rows.split(" ").map(Number));
    this.matches = this.sorted(sort, order).filter(
      (row) =>
        (!only || row.cells[this.facet] === only) &&
        (!picked || picked.has(row.index)) &&
        words.every((word) => row.text.includes(word)),
    );
    for (const button of this.facets) button.ariaPressed = String(button.value === only);
    for (const heading of this.headings) {
      heading.ariaSort = heading.textContent === sort ? order : null;
    }
    this.unpick.hidden = !picked;
    this.body.replaceChildren();
    this.drawMore();
    remember(this.name, this.state);
  }

  sorted(title, order) {
    const column = this.columns.findIndex((each) => each.title === title);
    if (column < 0) return this.rows;
    if (this.lastSort?.title !== title || this.lastSort.order !== order) {
      const compare = comparison(this.columns[column].kind, column);
      const sign = order === "descending" ? -1 : 1;
      const measured = this.rows.filter((row) => row.cells[column] !== null);
      const rest = this.rows.filter((row) => row.cells[column] === null);
      const rows = measured.sort((one, other) => sign * compare(one, other)).concat(rest);
      this.lastSort = { title, order, rows };
    }
    return this.lastSort.rows;
  }

  drawHeadings() {
    this.headings = this.columns.map(({ title, kind }) => {
      const onclick = () => {
        const again = this.state.sort === title;
        const descending = again ? this.state.order === "ascending" : LARGEST_FIRST.has(kind);
        this.change({ sort: title, order: descending ? "descending" : "ascending" });
      };
      const button = element("button", { onclick, title: TERMS[title] ?? "" }, title);
      return element("th", { scope: "col", className: kind }, button);
    });
    this.section.querySelector("thead").append(element("tr", {}, ...this.headings));
  }

  drawFacets() {
    const groups = Map.groupBy(this.facet < 0 ? [] : this.rows, (row) => row.cells[this.facet]);
    this.facets = [...groups.keys()].sort(worstFirst).map((value) => {
      const onclick = () => this.change({ only: this.state.only === value ? "" : value });
      const text = `${BADGES[value][1]} ${groups.get(value).length}`;
      return element("button", { value, onclick }, badge(value, { text }));
    });
    const onclick = () => {
      this.change({ rows: "" });
      this.input.focus();
    };
    this.unpick = element("button", { onclick }, "From one mark of the plot: show all");
    this.section.querySelector(".facets").append(...this.facets, this.unpick);
  }

  // Returns the first row that it added.
  drawMore() {
    const drawn = this.body.rows.length;
    const added = this.matches.slice(drawn, drawn + (drawn ? MORE_ROWS : FIRST_ROWS)).map((row) => {
      const cells = this.columns.map((column, index) => {
        const made = element("td", { className: column.kind }, ...cell(column, row.cells[index], row));
        made.dataset.title = column.title;
        return made;
      });
      return element("tr", {}, ...cells);
    });
    this.body.append(...added);
    this.more.hidden = this.body.rows.length === this.matches.length;
    const extent = this.more.hidden ? "" : `, first ${this.body.rows.length} shown`;
    const status = `${this.matches.length} of ${this.rows.length}${extent}`;
    this.section.querySelector("[role=status]").textContent = status;
    return added[0];
  }
}

function comparison(kind, column) {
  const collate = new Intl.Collator("en").compare;
  if (kind === "badge") return (a, b) => worstFirst(a.cells[column], b.cells[column]);
  if (SEARCHED.has(kind)) return (a, b) => collate(a.cells[column], b.cells[column]);
  return (a, b) => a.cells[column] - b.cells[column];
}

function cell({ kind, limit }, value, { file, line }) {
  if (value === null) return [span("muted", "n/a")];
  switch (kind) {
    case "link": {
      if (line === null) return [span("name", value), span("place", file)];
      const href = address("source", { file, line });
      const link = element("a", { className: "name", href }, value);
      return line ? [link, span("place", `${file}:${line}`)] : [link];
    }
    case "quoting":
      return quoting(value);
    case "badge":
      return [badge(value)];
    case "percent": {
      const filled = span("");
      filled.style.width = `${value}%`;
      return [`${decimal(value)}%`, span("meter", filled)];
    }
    case "score": {
      if (limit === null || value < limit) return [decimal(value)];
      return [element("b", { title: `at or above ${limit}` }, `\u25b2 ${decimal(value)}`)];
    }
    case "change":
      return [(value > 0 ? "+" : "") + value.toFixed(2)];
    default:
      return [value === 0 ? span("muted", "0") : String(value)];
  }
}

// Figures arrive rounded, each on its own side of its threshold.
function decimal(value) {
  return Number.isInteger(value) ? value.toFixed(1) : String(value);
}

const BADGES = JSON.parse(document.getElementById("badges").textContent);
const TERMS = JSON.parse(document.getElementById("tips").textContent);
const BADGE_ORDER = Object.keys(BADGES);

// Strings become text nodes, so nothing from the report is ever read as markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child) => child));
  return made;
}

function span(className, ...children) {
  return element("span", { className }, ...children);
}

// A description, with what it has in backticks set as code.
function quoting(text) {
  const parts = text.split(/(?<=^|[ (])`(.+?)`(?=[ ,)]|$)/);
  return parts.map((part, index) => (index % 2 ? span("quoted", part) : part));
}

function badge(key, { text, quiet } = {}) {
  const [symbol, label, tone, title] = BADGES[key];
  const mark = element("span", { ariaHidden: "true" }, symbol);
  const className = `badge ${quiet ? "plain" : tone}`;
  return element("span", { className, title }, mark, ` ${text ?? label}`);
}

function worstFirst(one, other) {
  return BADGE_ORDER.indexOf(one) - BADGE_ORDER.indexOf(other);
}

function address(view, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return given.length ? `#${view}?${new URLSearchParams(given)}` : `#${view}`;
}

// Keeps the view's state in its address, for the Back button and for the view's tab.
function remember(view, parameters) {
  const here = address(view, parameters);
  // The rows of one mark of the plot are no choice that the tab should keep.
  document.querySelector(`nav [data-view="${view}"]`).href = address(view, { ...parameters, rows: "" });
  if (location.hash !== here) history.replaceState(history.state, "", here);
}

function plural(number, noun) {
  return `${number || "No"} ${noun}${number === 1 ? "" : "s"}`;
}

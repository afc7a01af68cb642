const tabs = [...document.querySelectorAll("nav a")];
const views = new Map();
let shown = "overview";

function sectionOf(name) {
  return document.getElementById(`view-${name}`);
}

// An address is #VIEW?PARAMETERS. A view reads its data when it is first shown.
function route() {
  const [, wanted, query] = location.hash.match(/^#?([^?]*)\??(.*)/);
  shown = tabs.some((tab) => tab.dataset.view === wanted) ? wanted : "overview";
  for (const tab of tabs) {
    tab.ariaCurrent = tab.dataset.view === shown ? "page" : null;
    sectionOf(tab.dataset.view).hidden = tab.dataset.view !== shown;
  }
  const section = sectionOf(shown);
  if (location.hash) section.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (shown === "overview") return;
  if (!views.has(shown)) {
    views.set(shown, shown === "source" ? new SourceView(section) : new TableView(section, shown));
  }
  views.get(shown).show(Object.fromEntries(new URLSearchParams(query)));
}

function shortcut(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input")) return;
  const { key } = event;
  const filter = sectionOf(shown).querySelector("input");
  if (/^[1-9]$/.test(key)) tabs[key - 1]?.click();
  else if (key === "/" && filter) filter.focus();
  else if (shown === "source" && key === "n") views.get(shown).step(1);
  else if (shown === "source" && key === "p") views.get(shown).step(-1);
  else return;
  event.preventDefault();
}

function enableTheme(button) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const update = () => (button.ariaPressed = String(isDark()));
  button.addEventListener("click", () => {
    style.colorScheme = isDark() ? "light" : "dark";
    update();
  });
  system.addEventListener("change", update);
  update();
}

enableTheme(document.getElementById("theme"));
document.querySelectorAll("#plot").forEach(enablePlot);
for (const each of document.querySelectorAll(".quoting")) {
  each.replaceChildren(...quoting(each.textContent));
}
addEventListener("keydown", shortcut);
addEventListener("hashchange", route);
route();

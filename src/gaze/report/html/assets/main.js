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
  const place = history.state;
  if (location.hash) section.focus({ preventScroll: true });
  scrollTo(0, 0);
  if (section.querySelector("script")) {
    if (!views.has(shown)) {
      views.set(shown, shown === "source" ? new SourceView(section) : new TableView(section, shown));
    }
    views.get(shown).show(Object.fromEntries(new URLSearchParams(query)), place?.drawn);
  }
  if (place) returnToPlace(section, place);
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

// A sandboxed frame, as some CI services show a page in, has no storage.
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

function enableTheme(button) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { style } = document.documentElement;
  const isDark = () => (style.colorScheme ? style.colorScheme === "dark" : system.matches);
  const update = () => (button.ariaPressed = String(isDark()));
  style.colorScheme = withStorage((storage) => storage.getItem("gaze-theme")) ?? "";
  button.addEventListener("click", () => {
    style.colorScheme = isDark() ? "light" : "dark";
    withStorage((storage) => storage.setItem("gaze-theme", style.colorScheme));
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
addEventListener("scrollend", () => keepPlace(sectionOf(shown)));
addEventListener("click", ({ target }) => {
  const link = target.closest("a");
  if (link) keepPlace(sectionOf(shown), link);
});
addEventListener("hashchange", route);
route();

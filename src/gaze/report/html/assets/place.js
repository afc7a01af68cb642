// Each entry of the history holds how far the reader had got, so that Back returns there.
history.scrollRestoration = "manual";

function linksOf(section) {
  return [...section.querySelectorAll("a")];
}

function keepPlace(section, link) {
  const drawn = section.querySelector("tbody")?.rows.length;
  const used = link ? linksOf(section).indexOf(link) : history.state?.link;
  history.replaceState({ scroll: scrollY, drawn, link: used }, "");
}

function returnToPlace(section, place) {
  linksOf(section)[place.link]?.focus({ preventScroll: true });
  scrollTo(0, place.scroll);
}

// The plot is one stop for Tab, and the arrow keys go through its marks, riskiest first.
function enablePlot(plot) {
  const marks = [...plot.querySelectorAll("a")].sort((a, b) => a.dataset.rank - b.dataset.rank);
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
  const readout = document.getElementById("readout");
  const hint = readout.textContent;
  const name = (target) => {
    readout.textContent = marks.find((mark) => mark.contains(target))?.textContent ?? hint;
  };

  // On the parent, because a focus listener would make the picture itself a stop for Tab.
  plot.parentElement.addEventListener("focusin", ({ target }) => {
    name(target.matches(":focus-visible") ? target : null);
  });
  plot.parentElement.addEventListener("focusout", () => name(null));
  plot.addEventListener("pointerover", ({ target }) => name(target));
  plot.addEventListener("pointerleave", () => name(null));
  plot.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = marks.at((marks.indexOf(event.target) + steps[event.key]) % marks.length);
    for (const mark of marks) mark.tabIndex = mark === next ? 0 : -1;
    next.focus();
  });
}

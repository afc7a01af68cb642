// The plot is one stop for Tab, and the arrow keys go through its marks, riskiest first.
function enablePlot(plot) {
  const marks = [...plot.querySelectorAll("a")];
  const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

  function name(event) {
    const mark = event.target.closest("a");
    if (mark) document.getElementById("readout").textContent = mark.textContent;
  }

  // On the parent, because a focus listener would make the picture itself a stop for Tab.
  plot.parentElement.addEventListener("focusin", (event) => {
    if (plot.contains(event.target)) name(event);
  });
  plot.addEventListener("pointerover", name);
  plot.addEventListener("keydown", (event) => {
    if (!(event.key in steps) || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = marks.at((marks.indexOf(event.target) + steps[event.key]) % marks.length);
    for (const mark of marks) mark.tabIndex = mark === next ? 0 : -1;
    next.focus();
  });
}

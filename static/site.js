// The pages are complete without this. It adds copy buttons and a quicker read-out on charts.

/**
 * @param {HTMLButtonElement} button
 * @returns {void}
 */
function enableCopy(button) {
  const source = button.previousElementSibling;
  if (!source) return;
  button.hidden = false;
  button.setAttribute("aria-live", "polite");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // Without HTTPS there is no clipboard.
      getSelection()?.selectAllChildren(source);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
}

/**
 * Shows a column's values under the pointer, or with the arrow keys.
 * @param {HTMLElement} figure
 * @returns {void}
 */
function enableReadout(figure) {
  const columns = [...figure.querySelectorAll(".hover rect")];
  if (columns.length === 0) return;
  const texts = columns.map((column) => column.textContent);
  // Or the browser would show its own tooltip as well.
  for (const column of columns) column.replaceChildren();
  const readout = figure.appendChild(document.createElement("output"));
  let current = -1;

  /** @param {number} index */
  const show = (index) => {
    columns[current]?.classList.remove("current");
    current = index;
    const column = columns[index];
    readout.textContent = texts[index] ?? "";
    if (!column) return;
    column.classList.add("current");
    const [box, frame] = [column.getBoundingClientRect(), figure.getBoundingClientRect()];
    readout.className = box.left - frame.left < frame.width / 2 ? "right" : "left";
  };
  figure.tabIndex = 0;
  figure.addEventListener("pointerover", ({ target }) => show(columns.findIndex((it) => it === target)));
  figure.addEventListener("pointerleave", () => show(-1));
  figure.addEventListener("blur", () => show(-1));
  figure.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    show(Math.min(Math.max(current + step, 0), columns.length - 1));
  });
}

for (const button of document.querySelectorAll("button")) {
  if (button.classList.contains("copy")) enableCopy(button);
}
document.querySelectorAll("figure").forEach(enableReadout);

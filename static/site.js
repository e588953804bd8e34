// The pages are complete without this. It adds copy buttons and a quicker read-out on charts.
// Snapshots load it too, with the markup of the day on which they were made.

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
 * Shows a column's values under the pointer or a finger, or with the arrow keys.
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
  const NONE = -1;
  let current = NONE;

  /** @param {number} index */
  const show = (index) => {
    columns[current]?.classList.remove("current");
    current = index;
    const column = columns[index];
    readout.textContent = texts[index] ?? "";
    if (!column) return;
    column.classList.add("current");
    // Level with the column's own panel, and on the side away from the column.
    const box = column.getBoundingClientRect();
    const frame = figure.getBoundingClientRect();
    readout.className = box.left - frame.left < frame.width / 2 ? "right" : "left";
    readout.style.top = `${box.top - frame.top}px`;
  };

  // A finger's events all go to the element that it first touched, so look under it instead.
  /** @param {PointerEvent} event */
  const follow = (event) => {
    const element = document.elementFromPoint(event.clientX, event.clientY);
    show(element ? columns.indexOf(element) : NONE);
  };
  figure.addEventListener("pointerdown", follow);
  figure.addEventListener("pointermove", follow);
  figure.addEventListener("pointerleave", (event) => {
    // A finger leaves by being lifted, which is when its owner wants to read.
    if (event.pointerType !== "touch") show(NONE);
  });
  document.addEventListener("pointerdown", ({ target }) => {
    if (target instanceof Node && !figure.contains(target)) show(NONE);
  });

  figure.tabIndex = 0;
  figure.addEventListener("blur", () => show(NONE));
  // On the document, since a figure under the pointer need not have the focus.
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") show(NONE);
  });
  figure.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    // With a modifier, the arrows go back and forward in the browser's history.
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    show(Math.min(Math.max(current + step, 0), columns.length - 1));
  });
}

for (const button of document.querySelectorAll("button")) {
  if (button.classList.contains("copy")) enableCopy(button);
}
document.querySelectorAll("figure").forEach(enableReadout);

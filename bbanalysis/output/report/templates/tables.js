// Sorting, folding, lighting up, and what a phone and a printer need.

// Everything that stands for one block, or one run, has the same data-curve.
let lit = [];
function light(event) {
  const name = event.target.closest?.("[data-curve]")?.dataset.curve;
  lit.forEach((element) => element.classList.remove("lit"));
  lit = name ? document.querySelectorAll(`[data-curve="${name}"]`) : [];
  lit.forEach((element) => element.classList.add("lit"));
}
document.addEventListener("pointermove", light);
document.addEventListener("focusin", light);

const collator = new Intl.Collator("en", { numeric: true });

function sortBy(heading) {
  const numeric = heading.classList.contains("number");
  const current = heading.ariaSort ?? (numeric ? "ascending" : "descending");
  const sign = current === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = sign > 0 ? "ascending" : "descending";

  const body = heading.closest("table").tBodies[0];
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!numeric) return sign * collator.compare(a.textContent.trim(), b.textContent.trim());
    // Empty cells go last in either direction.
    const missing = ("value" in b.dataset) - ("value" in a.dataset);
    return missing || sign * (a.dataset.value - b.dataset.value) || 0;
  };
  body.append(...[...body.rows].sort(compare));
}

function labelCells(table) {
  const heads = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
  for (const cell of table.querySelectorAll("td")) cell.dataset.label = heads[cell.cellIndex];
  // A row is one stop for the keyboard, and Enter follows its link.
  for (const link of table.querySelectorAll("tr[tabindex] a")) link.tabIndex = -1;
}
document.querySelectorAll("table").forEach(labelCells);

document.addEventListener("click", ({ target }) => {
  const heading = target.closest(".sortable th");
  if (heading) sortBy(heading);
  const folded = target.closest(".unfold")?.parentNode;
  folded?.classList.remove("folded");
  folded?.querySelector("tbody tr:nth-child(13)").focus();
});

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  const isRow = target.matches("tr");
  if (key === "Enter" || key === " ") {
    const chosen = isRow ? target.querySelector("a") : target.closest("[role=button]");
    if (!chosen) return;
    chosen.click();
  } else if (isRow && (key === "ArrowDown" || key === "ArrowUp")) {
    (key === "ArrowDown" ? target.nextElementSibling : target.previousElementSibling)?.focus();
  } else return;
  event.preventDefault();
});

let openedForPrint = [];
addEventListener("beforeprint", () => {
  openedForPrint = [...document.querySelectorAll("details:not([open])")];
  openedForPrint.forEach((details) => (details.open = true));
});
addEventListener("afterprint", () => openedForPrint.forEach((details) => (details.open = false)));

// Everything that stands for one block, or one run, has the same data-curve.
let lit = [];
document.addEventListener("pointerover", (event) => {
  const name = event.target.closest("[data-curve]")?.dataset.curve;
  lit.forEach((element) => element.classList.remove("lit"));
  lit = name ? document.querySelectorAll(`[data-curve="${name}"]`) : [];
  lit.forEach((element) => element.classList.add("lit"));
});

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

document.addEventListener("click", (event) => {
  const heading = event.target.closest("th");
  if (heading) sortBy(heading);
  event.target.closest(".unfold")?.parentNode.classList.remove("folded");
});

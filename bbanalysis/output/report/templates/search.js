// Find any block, and keep the reader's place while they look at a file.

const MOST_RESULTS = 1000;
const hasTerms = data.runs[0].terms; // which are found by their text
const box = document.getElementById("query");
const results = document.getElementById("results");

function search() {
  const query = box.value.trim();
  let wanted, unread;
  try {
    if (!hasTerms) wanted = meaningOf(query, names, worded);
  } catch (error) {
    unread = error.message;
  }
  const truths = wanted && points?.map(wanted);
  const bare = (text) => text.replace(/[\s"`]/g, "").toLowerCase();
  const [same, others] = [[], []];
  for (const kind of query ? [...kinds.values()].sort((a, b) => b.peak - a.peak) : []) {
    const test = truths && (kind.test ??= testOf(kind.text));
    const terms = wanted && (kind.terms ??= (test ?? testOf(kind.text))?.terms);
    const has = terms ? wanted.terms.every((term) => terms.includes(term)) : bare(kind.text).includes(bare(query));
    if (hasTerms ? bare(kind.text) === bare(query) : test ? points.every((point, k) => test(point) === truths[k]) : has && terms && terms.length === wanted.terms.length) same.push(kind);
    else if (has) others.push(kind);
  }
  const rows = [...same, ...others].slice(0, MOST_RESULTS).map((kind, k) => {
    const numbers = [kind.entries.length, kind.peak].map((value) =>
      make("td", { class: "number", "data-value": value }, whole(value)));
    const texts = [linkTo(kind.entries[0]), kind.group, make("small", {}, kind.entries[0].verdict)];
    return make("tr", { tabindex: 0, class: k < same.length ? "flagged" : "" }, ...texts.map((each) => make("td", {}, each)), ...numbers);
  });
  const table = results.firstElementChild;
  const isCut = same.length + others.length > rows.length;
  table.tBodies[0].replaceChildren(...rows);
  table.classList.toggle("sortable", !isCut);
  for (const heading of table.tHead.rows[0].cells) heading.ariaSort = null;
  labelCells(table);
  results.classList.toggle("folded", rows.length > 12);
  results.hidden = !rows.length;
  const lacking = data.runs.reduce((sum, run) => sum + run.total - run.blocks.length, 0);
  const alike = points ? "the same points" : hasTerms ? "just this text" : "just these comparisons";
  document.getElementById("found").textContent = query && [
    unread ? `This cannot be read as a condition: ${unread}.`
      : same.length ? `The rows in bold ${points ? "match" : "have"} ${alike}.` : `No block ${points ? "matches" : "has"} ${alike}.`,
    truths && !truths.includes(true) && "The condition holds on no point.",
    (others.length || unread) && `${whole(others.length)} ${same.length ? "more " : ""}${others.length === 1 ? "row has" : "rows have"} ${unread || hasTerms ? "this text" : "these comparisons among others"}.`,
    isCut && `The ${whole(rows.length)} most frequent are listed, and cannot be sorted.`,
    lacking && `This page leaves out the ${whole(lacking)} rarest rows of blocks.csv.`,
  ].filter(Boolean).join(" ");
}
let typing;
box.addEventListener("input", () => {
  clearTimeout(typing);
  typing = setTimeout(search, 120);
});

// A browser loads a local page afresh on Back, so its state is put in the history before it is left.
const every = (selector) => [...document.querySelectorAll(selector)];
document.addEventListener("click", ({ target }) => {
  if (!target.closest('a:not([href^="#"])')) return;
  history.replaceState({
    query: box.value,
    open: every("details").map((run) => run.open),
    folded: every(".table").map((table) => table.classList.contains("folded")),
    sorted: every("th").map((heading) => heading.ariaSort),
  }, "");
});
const isBack = history.state && performance.getEntriesByType("navigation")[0].type === "back_forward";
if (isBack) {
  const { query, open, folded, sorted } = history.state;
  box.value = query;
  search();
  every("details").forEach((run, k) => (run.open = open[k]));
  every(".table").forEach((table, k) => table.classList.toggle("folded", folded[k]));
  every("th").forEach((heading, k) => {
    while (sorted[k] && heading.ariaSort !== sorted[k]) sortBy(heading);
  });
} else followHash();

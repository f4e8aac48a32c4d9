// Show any block's curves, its containers and its lineage.

const MOST_CONTAINERS = 12;
const data = JSON.parse(document.getElementById("data").textContent);
const byPlace = new Map();
const kinds = new Map(); // a block in a group, with its entry in each run that has it
for (const run of data.runs) {
  for (const [row, text, group, status, verdict, counts] of run.blocks) {
    const key = `${run.groups[group]}\n${text}`;
    if (!kinds.has(key)) kinds.set(key, { text, group: run.groups[group], entries: [], peak: 0 });
    const kind = kinds.get(key);
    const entry = { run, row, kind, status, verdict, counts, peak: 0, place: `${run.seed}-${row}` };
    for (let k = 1; k < counts.length; k += 2) entry.peak = Math.max(entry.peak, counts[k]);
    kind.peak = Math.max(kind.peak, entry.peak);
    kind.entries.push(entry);
    byPlace.set(entry.place, entry);
  }
}

function make(tag, attributes, ...children) {
  const drawn = ["svg", "path", "text"].includes(tag);
  const element = document.createElementNS(`http://www.w3.org/${drawn ? "2000/svg" : "1999/xhtml"}`, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}
const whole = (number) => number.toLocaleString("en");
const code = (text) => make("code", {}, text);
const linkTo = (entry) => make("a", { href: `#block-${entry.place}` }, code(entry.kind.text));

const { names, worded, ranges, sights } = data.language;
const cellOf = (value) => (typeof value === "string" ? value : BigInt(value));
// This is null where there are too many points to try.
const points = sights?.map((sight) => sight.map(cellOf)) ?? (ranges && pointsOf(ranges));

/** A block that the page cannot read, such as one that was kept whole, is known by its text alone. */
function testOf(text) {
  try {
    return meaningOf(text, names, worded);
  } catch {
    return null;
  }
}

function chart(chosen, width) {
  const [height, left, right, top, bottom] = [230, 46, width - 28, 12, 190];
  const { entries, peak } = chosen.kind;
  const { steps } = chosen.run;
  const last = Math.max(...entries.map(({ run }) => run.steps.at(-1)));
  // Early snapshots would be lost on a linear axis.
  const log = steps.length > 3 && entries.every(({ run }) => run.steps[0] > 0)
    && steps.at(-2) - steps.at(-3) >= 8 * (steps[1] - steps[0]);
  const [scale, first] = log ? [Math.log, Math.min(...entries.map(({ run }) => run.steps[0]))] : [Number, 0];
  const x = (step) => left + ((right - left) * (scale(step) - scale(first))) / (scale(last) - scale(first) || 1);
  const y = (frequency) => bottom - ((bottom - top) * frequency) / peak;
  const curve = ({ run, counts }, stroke, thickness) => {
    const values = run.steps.map(() => 0);
    for (let k = 0; k < counts.length; k += 2) values[counts[k]] = counts[k + 1];
    const d = `M${run.steps.map((step, k) => `${x(step)} ${y(values[k])}`).join(" ")}`;
    return make("path", { d, stroke, "stroke-width": thickness, fill: "none", "data-seed": run.seed });
  };
  const label = (text, x, y, anchor) => make("text", { x, y, "text-anchor": anchor }, text);
  const middle = Math.round(log ? 10 ** Math.round(Math.log10(first * last) / 2) : last / 2);
  return make(
    "svg",
    { width, height, role: "img", "aria-label": `The frequency of ${chosen.kind.text} over time` },
    make("path", { d: `M${left} ${top}V${bottom}H${right}`, stroke: "black", fill: "none" }),
    ...entries.filter((entry) => entry !== chosen).map((entry) => curve(entry, "#bbbbbb", 1)),
    curve(chosen, "#0072b2", 2.2),
    ...[0, peak].map((value) => label(whole(value), left - 6, y(value) + 4, "end")),
    ...[first, middle, last].map((step) => label(whole(step), x(step), bottom + 16, "middle")),
    label(`${chosen.run.unit}${log ? " (log scale)" : ""}`, (left + right) / 2, bottom + 34, "middle"),
  );
}

function cellsOf({ run, kind }, width) {
  if (!run.cells || !Object.hasOwn(run.cells, kind.text)) return [];
  const digits = run.cells[kind.text];
  const side = Math.min(26, width / run.maze[0].length);
  const paths = { "#56b4e9": "", "#f2f2f2": "", "#555555": "", "#009e73": "" };
  const [covered, free, obstacle, food] = Object.keys(paths);
  let [cell, count] = [0, 0];
  run.maze.forEach((row, y) => [...row].forEach((letter, x) => {
    let fill = "FG".includes(letter) ? food : obstacle;
    if (letter === ".") {
      const bit = (parseInt(digits.at(-1 - (cell >> 2)) ?? "0", 16) >> (cell++ & 3)) & 1;
      [fill, count] = [bit ? covered : free, count + bit];
    }
    paths[fill] += `M${x * side} ${y * side}h${0.94 * side}v${0.94 * side}h${-0.94 * side}z`;
  }));
  const text = `It covers ${whole(count)} of the ${whole(cell)} free cells, in blue. Food is green.`;
  const size = { width: side * run.maze[0].length, height: side * run.maze.length };
  return [
    make("h3", {}, "Its cells"),
    make("svg", { ...size, role: "img", "aria-label": text }, ...Object.entries(paths).map(([fill, d]) => make("path", { d, fill }))),
    make("p", { class: "note" }, text),
  ];
}

function containers({ run, row, kind }) {
  const at = (other) => byPlace.get(`${run.seed}-${other}`);
  const inner = points && testOf(kind.text);
  if (!inner && !run.containers[row]) return [make("p", {}, "They are known only for the leading blocks.")];
  const proved = new Map(inner ? [] : run.containers[row]);
  const inside = inner && points.filter(inner);
  const contains = (other) => (inner ? inside.every(testOf(other.kind.text) ?? (() => false)) : proved.has(other.row));
  const isWrong = ({ verdict }) => verdict.startsWith("wrong");
  const rivals = run.blocks.map(([other]) => at(other)).filter((other) => other.kind.group === kind.group && other.row !== row);
  const found = [];
  for (const other of rivals.sort((a, b) => isWrong(a) - isWrong(b) || b.peak - a.peak)) {
    if (contains(other) && found.push(other) > MOST_CONTAINERS) break;
  }
  const items = found.slice(0, MOST_CONTAINERS).map((other) =>
    make("li", {}, linkTo(other), `${proved.get(other.row) === false ? ` (${run.unproved})` : ""}: ${other.status}, ${other.verdict}`));
  const among = !inner ? "the leading blocks" : run.total > run.blocks.length ? "this page's blocks" : "all the blocks";
  const lead = `Among ${among} of its group in seed ${run.seed}`;
  const order = rivals.some(isWrong) ? "correct ones come first, and then the most frequent" : "these are the most frequent";
  const more = found.length > items.length ? ` There are more: ${order}.` : "";
  return [make("p", {}, items.length ? `${lead}:` : `${lead}, none does.`), make("ul", {}, ...items), make("p", { class: "note" }, more)];
}

const detail = document.getElementById("detail");
function show(entry) {
  const { run, kind } = entry;
  const body = detail.querySelector("div");
  const quoted = `'${kind.text.replaceAll("'", `'\\''`)}'`;
  const origins = data.runs.filter(({ origins }) => Object.hasOwn(origins, kind.text)).map(({ seed, origins }) =>
    make("li", {}, `Seed ${seed}: ${origins[kind.text]}.`));
  const seeds = kind.entries.flatMap((other) =>
    [" ", other === entry ? make("b", {}, `${run.seed}`) : make("a", { href: `#block-${other.place}` }, `${other.run.seed}`)]);
  detail.querySelector("h2").textContent = kind.text;
  body.replaceChildren();
  if (!detail.open) detail.showModal();
  body.append(
    make("p", {}, `${kind.group}. In seed ${run.seed}: ${entry.status}, ${entry.verdict}.`),
    ...cellsOf(entry, body.clientWidth),
    make("h3", {}, "Its frequency"),
    run.steps.length > 1 ? chart(entry, body.clientWidth) : `${whole(entry.counts[1])}, in the only snapshot.`,
    make("p", { class: "note" }, ...(kind.entries.length > 1 ? ["Blue is this seed, and grey the others:", ...seeds, ". "] : []),
      "For print: ", code(`bbanalysis plot DIR --block ${quoted}`)),
    ...(run.terms ? [] : [make("h3", {}, "Blocks that contain it"), ...containers(entry)]),
    make("h3", {}, "Its lineage"),
    origins.length ? make("ul", {}, ...origins) : make("p", {}, "This page has that of building blocks only, where it was recorded."),
    make("p", { class: "note" }, "Its ancestors: ", code(`bbanalysis lineage DIR --block ${quoted} --seed ${run.seed}`)),
  );
  detail.querySelector("button").focus();
}

function followHash() {
  const id = location.hash.slice(1);
  const entry = byPlace.get(id.replace(/^block-/, ""));
  if (entry) return show(entry);
  if (detail.open) detail.close();
  const target = id && document.getElementById(id);
  if (target?.matches?.("details")) {
    target.open = true;
    target.scrollIntoView();
  }
}
detail.addEventListener("close", () => {
  if (!detail.open && location.hash.startsWith("#block-")) history.replaceState(null, "", location.href.split("#")[0]);
});
document.addEventListener("click", (event) => {
  const link = event.target.closest('a[href^="#block-"]');
  if (!link) return;
  event.preventDefault(); // which would take the focus from the row
  history.replaceState(null, "", link.hash);
  followHash();
});
addEventListener("hashchange", followHash);

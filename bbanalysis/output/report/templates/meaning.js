// Conditions as functions of a point, in exact fractions [above, under] with under > 0.
// Text that this cannot read is searched for as text.

const floorMod = (a, b) => ((a % b) + b) % b;
const below = ([a, b], [c, d]) => a * d < c * b;
const ARITHMETIC = {
  "+": ([a, b], [c, d]) => [a * d + c * b, b * d],
  "-": ([a, b], [c, d]) => [a * d - c * b, b * d],
  "*": ([a, b], [c, d]) => [a * c, b * d],
  "/": ([a, b], [c, d]) => (c === 0n ? [1n, 1n] : c < 0n ? [-a * d, -b * c] : [a * d, b * c]),
  "%": ([a, b], [c, d]) => (c === 0n ? [a, b] : [floorMod(a * d, c * b), b * d]),
  abs: ([a, b]) => [a < 0n ? -a : a, b],
  min: (x, y) => (below(x, y) ? x : y),
  max: (x, y) => (below(x, y) ? y : x),
};
const COMPARISONS = {
  "<": below,
  ">": (x, y) => below(y, x),
  "<=": (x, y) => !below(y, x),
  ">=": (x, y) => !below(x, y),
  "=": (x, y) => !below(x, y) && !below(y, x),
  "!=": (x, y) => below(x, y) || below(y, x),
};
const SYNONYMS = new Map(Object.entries({
  "==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "**": "^", "−": "-", "×": "*",
  "&": "AND", "&&": "AND", "|": "OR", "||": "OR", "~": "NOT",
}));
const TOKEN = /\d*\.?\d+(?:e[-+]?\d+)?|[\p{L}_][\p{L}\p{N}_]*|`(?:[^`]|``)+`|[<>=!]=|<>|\*\*|&&|\|\||\S/giu;
const MOST_EXPONENT = 100;

/** Return a test of a point, which is an array of BigInts, or null if the text is no condition. */
function meaningOf(text, names) {
  if (/^[01#]+$/.test(text)) {
    if (text.length !== names.length) return null;
    return (point) => [...text].every((bit, k) => bit === "#" || BigInt(bit) === point[k]);
  }
  const tokens = (text.match(TOKEN) ?? []).map((token) =>
    /^(and|or|not|true|false)$/i.test(token) ? token.toUpperCase() : (SYNONYMS.get(token) ?? token));
  let at = 0;
  const take = (...kinds) => (kinds.includes(tokens[at]) ? tokens[at++] : null);
  const fail = () => { throw new SyntaxError(); };
  const truth = (test) => Object.assign(test, { isTruth: true });
  const asTruth = (part) => (part.isTruth ? part : fail());
  const asNumber = (part) => (part.isTruth ? fail() : part);
  const apply = (operation, ...parts) => {
    parts.forEach(asNumber);
    return (point) => operation(...parts.map((part) => part(point)));
  };

  function junction(word, operand) {
    const parts = [operand()];
    while (take(word)) parts.push(operand());
    if (parts.length === 1) return parts[0];
    parts.forEach(asTruth);
    return truth((point) => parts[word === "OR" ? "some" : "every"]((part) => part(point)));
  }
  const either = () => junction("OR", () => junction("AND", negation));
  function negation() {
    if (!take("NOT")) return comparisons();
    const part = asTruth(negation());
    return truth((point) => !part(point));
  }
  function comparisons() {
    let left = sum();
    const tests = [];
    for (let sign; (sign = take(...Object.keys(COMPARISONS))); ) {
      tests.push(apply(COMPARISONS[sign], left, (left = sum())));
    }
    return tests.length ? truth((point) => tests.every((test) => test(point))) : left;
  }
  function sum() {
    let left = product();
    for (let sign; (sign = take("+", "-")); ) left = apply(ARITHMETIC[sign], left, product());
    return left;
  }
  function product() {
    let left = signed();
    const implied = () => /^[\p{L}_`(]/u.test(tokens[at] ?? "") && !["AND", "OR"].includes(tokens[at]);
    for (let sign; (sign = take("*", "/", "%") ?? (implied() && "*")); ) {
      left = apply(ARITHMETIC[sign], left, signed());
    }
    return left;
  }
  function signed() {
    if (take("-")) return apply(([a, b]) => [-a, b], signed());
    const base = atom();
    if (!take("^")) return base;
    const exponent = tokens[at++] <= MOST_EXPONENT ? BigInt(tokens[at - 1]) : fail();
    return apply(([a, b]) => [a ** exponent, b ** exponent], base);
  }
  function atom() {
    const token = tokens[at++] ?? fail();
    const operation = /^[a-z]+$/i.test(token) && Object.hasOwn(ARITHMETIC, token.toLowerCase()) && ARITHMETIC[token.toLowerCase()];
    if (token === "(" || (operation && take("("))) {
      const parts = [either()];
      while (take(",")) parts.push(either());
      if (!take(")") || parts.length !== (operation ? operation.length : 1)) fail();
      return operation ? apply(operation, ...parts) : parts[0];
    }
    if (token === "TRUE" || token === "FALSE") return truth(() => token === "TRUE");
    const digits = /^(\d*)\.?(\d*)(?:e([-+]?\d{1,2}))?$/i.exec(token);
    if (digits && /^\.?\d/.test(token)) {
      const shift = BigInt(digits[3] ?? 0) - BigInt(digits[2].length);
      const count = BigInt(digits[1] + digits[2]);
      return () => (shift < 0n ? [count, 10n ** -shift] : [count * 10n ** shift, 1n]);
    }
    const place = names.indexOf(token[0] === "`" ? token.slice(1, -1).replaceAll("``", "`") : token);
    return place < 0 ? fail() : (point) => [point[place], 1n];
  }

  try {
    const test = asTruth(either());
    return at === tokens.length ? test : null;
  } catch {
    return null;
  }
}

/** List a domain's points in a scattered order, so that two blocks that differ soon show it. */
function pointsOf(domain) {
  let points = [[]];
  for (const [, low, count] of domain) {
    const values = Array.from({ length: count }, (_, k) => BigInt(low) + BigInt(k));
    points = points.flatMap((point) => values.map((value) => [...point, value]));
  }
  const PRIME = 1000003;
  return points.map((_, k) => points[(k * PRIME) % points.length]);
}

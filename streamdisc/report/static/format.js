// Numbers, times and the words for things.

const KINDS = {
  boundary: "class boundary moved",
  values: "values moved",
  missing: "missing values changed",
  classes: "class shares moved",
};
const LEVELS = { major: "Major", minor: "Minor", changed: "Changed", steady: "Steady" };

const whole = new Intl.NumberFormat("en").format;
const count = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const sentence = (text) => text[0].toUpperCase() + text.slice(1);
const fixed = (x) => (x === null ? "–" : x.toFixed(x >= 1 ? 2 : 3));
const percent = (share) => `${(100 * share).toFixed(share > 0 && share < 0.0995 ? 1 : 0)}%`;

function figure(x, digits = 4) {
  const size = Math.abs(x);
  if (size >= 1e15 || (size > 0 && size < 1e-5)) {
    return Number(x.toPrecision(digits)).toExponential();
  }
  const least = Math.max(digits, Math.ceil(Math.log10(size + 1)));
  return x.toLocaleString("en", { maximumSignificantDigits: least });
}

/** A formatter with enough digits to tell `values` apart. */
function figuresFor(values) {
  const distinct = [...new Set(values)];
  const clash = (digits) => new Set(distinct.map((x) => figure(x, digits))).size < distinct.length;
  let digits = 4;
  while (digits < 17 && clash(digits)) digits++;
  return (x) => figure(x, digits);
}

function binLabel(cuts, bin, show) {
  if (bin > cuts.length) return "missing";
  if (!cuts.length) return "any value";
  if (bin === 0) return `≤ ${show(cuts[0])}`;
  if (bin === cuts.length) return `> ${show(cuts[bin - 1])}`;
  return `(${show(cuts[bin - 1])}, ${show(cuts[bin])}]`;
}

const CLOCK = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});
const clock = (seconds) => CLOCK.format(1000 * seconds);

function openedAt({ earliest, latest }) {
  if (earliest && latest) return CLOCK.formatRange(1000 * earliest, 1000 * latest);
  return earliest ? `after ${clock(earliest)}` : latest ? `before ${clock(latest)}` : "";
}

function ago(seconds) {
  if (seconds === null) return "–";
  const units = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
  ];
  const [size, unit] = units.find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.floor(seconds / size)} ${unit} ago`;
}

const rowsAgo = (alert, overview) =>
  overview.rows > alert.rows
    ? `${count(overview.rows - alert.rows, "row")} ago`
    : "since the last label";

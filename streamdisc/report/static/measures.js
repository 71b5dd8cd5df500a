// One attribute's measures between two sides, as tiles and bin by bin.

const MOST_LISTED_CUTS = 12;

function tile(label, value, note, hint = "") {
  return el("div.tile", { title: hint }, el("small", label), el("strong", value), el("span", note));
}

function measureTiles(m) {
  const psi = m.psi - m.chance;
  return [
    cutTile(m),
    tile(
      "Values: PSI",
      fixed(m.psi),
      m.psi === null
        ? "the old version has no cuts"
        : psi >= 0.25
          ? "large shift"
          : psi >= 0.1
            ? "notable shift"
            : "little or no shift",
      `Population stability index on the older bins. Chance alone gives about ${fixed(m.chance)}.`,
    ),
    tile(
      "Cost of the old cuts",
      `${fixed(m.lost)} bits`,
      `${percent(m.rebinned)} of rows change bin`,
      "Information about the class, per row, that is lost by keeping the older cuts.",
    ),
  ];
}

function cutTile(m) {
  const counts = ["moved", "added", "removed"].filter((how) => m[how].length);
  const summary = counts.map((how) => `${m[how].length} ${how}`).join(", ");
  if (!m.moved.length)
    return tile("Cuts", summary ? "None moved" : "Same", summary || count(m.cuts.length, "cut"));
  const pair = m.moved.find(([old, now]) => now - old === m.move) ?? m.moved[0];
  const signed = (m.move > 0 ? "+" : "−") + figure(Math.abs(m.move), 3);
  return tile("Largest cut move", signed, pair.map(figuresFor(pair)).join(" → "), summary);
}

function cutChanges(m) {
  const show = figuresFor([...m.cuts, ...m.added, ...m.moved.flat()]);
  const line = (label, texts) =>
    texts.length > 0 && [
      el("dt", label),
      el(
        "dd",
        texts.slice(0, MOST_LISTED_CUTS).map((text) => el("span.cut", text)),
        texts.length > MOST_LISTED_CUTS && `and ${whole(texts.length - MOST_LISTED_CUTS)} more`,
      ),
    ];
  return el(
    "dl",
    line(
      "Moved",
      m.moved.map((pair) => pair.map(show).join(" → ")),
    ),
    line("Added", m.added.map(show)),
    line("Removed", m.removed.map(show)),
  );
}

/** `sides` names the older and the newer side. */
function binTable(m, { classes, telling }, sides) {
  const show = figuresFor(m.cuts);
  const widest = m.shares.flat().reduce((a, b) => Math.max(a, b), 0) || 1;
  const both = (line) => [0, 1].map((side) => el(`div.side.side${side}`, line(side)));
  const part = (share, background, title = "") =>
    el("i", { title, style: { width: `${100 * share}%`, background } });
  const rates = (shares, c) =>
    shares
      ? [
          el(
            "span.bar",
            shares.map((s, c) => part(s, COLOURS[c], `${classes[c]}: ${percent(s)}`)),
          ),
          el("span.rate", el("b", percent(shares[c])), named(classes[c])),
        ]
      : el("span.muted", "no labelled rows");

  function row(psi, bin) {
    if (bin > m.cuts.length && !m.shares[0][bin] && !m.shares[1][bin]) return null;
    const pair = m.rates.map((side) => side[bin]);
    const rows = (side) => m.shares[side][bin];
    return el(
      "tr",
      el("td.bin", binLabel(m.cuts, bin, show)),
      el(
        "td",
        both((side) => el("span.muted", sides[side])),
      ),
      el(
        "td.wide",
        both((side) => [
          el("span.bar", part(rows(side) / widest, "currentColor")),
          el("b", percent(rows(side))),
        ]),
      ),
      el(
        "td.wider",
        both((side) => rates(pair[side], spelledClass(pair, classes, telling))),
      ),
      el("td.number", fixed(psi)),
    );
  }
  const headings = ["Bin", "", "Share of rows", "Classes in the bin", ">PSI"];
  return el("div.scroll.bins", table(headings, m.psis.map(row)));
}

/** The class whose rate is spelled out: of two the `telling` one, else the one that changed most. */
function spelledClass([old, now], classes, telling) {
  if (classes.length === 2) return telling;
  const changes = classes.map((_, c) => Math.abs((now?.[c] ?? 0) - (old?.[c] ?? 0)));
  return changes.indexOf(Math.max(...changes));
}

const classKey = (classes) =>
  el(
    "div.key",
    classes.map((label, c) => el("span", swatch(c), named(label))),
  );

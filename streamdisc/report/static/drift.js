// The first screen: the verdict, the attributes from the most drifted, and one of them in full.

const openAlerts = (overview, attribute) =>
  overview.alerts
    .filter((alert) => alert.resolved === null && alert.attribute === attribute)
    .sort((a, b) => b.size - a.size);

function driftScreen(app) {
  const banner = el("div");
  const list = attributeList("Attributes by drift", ["Attribute", "Status", ">PSI", ">Bits lost"]);
  const [head, tiles, controls, caption, bins] = [
    "div",
    "div.tiles",
    "div.heading",
    "p.caption",
    "section.card",
  ].map((s) => el(s));
  const chart = timelineChart((rows, values) => change({ rows: rows ?? "all", values }));
  const detail = el(
    "div.detail",
    el("section.card", head, tiles, controls, chart.node, caption),
    bins,
  );
  const columns = el("div.columns", list.node, detail);
  let look = {}; // how the chosen attribute is shown
  const change = (changes) => {
    Object.assign(look, changes);
    app.go({});
  };

  async function load(state, overview) {
    const chosen =
      overview.attributes.find((a) => a.name === state.attribute) ?? overview.attributes[0];
    if (!chosen) return {};
    if (look.name !== chosen.name) look = { name: chosen.name, against: "baseline" };
    const near = nearAlert(overview, chosen.name);
    const mode = look.rows ?? (near?.[0] > 0.8 * overview.rows ? "alert" : "all");
    const all = [0, Math.max(overview.rows, 1) * 1.02];
    const rows = Array.isArray(mode) ? mode : (mode === "alert" && near) || all;
    const query = { stream: state.stream, attribute: chosen.name, start: rows[0], stop: rows[1] };
    return { chosen, mode, near, rows, view: await app.source.attribute(query) };
  }

  function show(overview, { chosen, mode, near, rows, view }) {
    refill(banner, headline(overview));
    columns.hidden = !chosen;
    if (!chosen) return;
    list.show(overview.attributes, (a) =>
      rankRow(overview, a, a === chosen, () => app.go({ attribute: a.name })),
    );
    const alerts = openAlerts(overview, chosen.name);
    refill(
      head,
      el(
        "div.heading",
        el("h1", named(chosen.name)),
        badge(chosen.level),
        el("span.muted", sentence(chosen.reason)),
      ),
      findings(overview, alerts, view),
    );
    refill(tiles, whenTile(overview, alerts), measureTiles(view.baseline));

    const { classes } = overview;
    const shaded =
      look.shaded !== undefined ? look.shaded : classes.length === 2 ? overview.telling : null;
    const span = (name, text) =>
      toggle(mode === name, () => change({ rows: name, values: null }), text);
    const shade = (c, ...label) => toggle(shaded === c, () => change({ shaded: c }), label);
    refill(
      controls,
      el("h2", "Cuts over time"),
      el(
        "div.toggles",
        shade(null, "Commonest class"),
        classes.map((label, c) => shade(c, swatch(c), named(label))),
      ),
      (near || mode !== "all") &&
        el("div.toggles", near && span("alert", "Near the alert"), span("all", "All rows")),
    );
    const label = `The cuts of ${chosen.name} against the labelled rows learned`;
    chart.show({
      timeline: view.timeline,
      rows,
      values: look.values,
      classes,
      shaded,
      label,
      marks: marks(overview, chosen.name),
    });
    refill(caption, chartCaption(view.timeline, classes, shaded));

    const against = (side, text) =>
      toggle(look.against === side, () => change({ against: side }), text);
    const old = look.against === "baseline" ? overview.baseline.number : overview.previous;
    refill(
      bins,
      el(
        "div.heading",
        el("h2", `Recent rows in the bins of version ${old}`),
        el("div.toggles", against("baseline", "Baseline"), against("previous", "Previous version")),
      ),
      binTable(view[look.against], overview, ["then", "now"]),
      cutChanges(view[look.against]),
    );
  }

  return { node: el("div", banner, columns), load, show };
}

/** Rows from somewhat before an attribute's newest open alert to the present. */
function nearAlert(overview, name) {
  const starts = openAlerts(overview, name).map((alert) => alert.rows);
  if (!starts.length) return null;
  const opened = Math.max(...starts);
  const start = Math.max(opened - Math.max(overview.rows - opened, 4096), 0);
  return [start, overview.rows + (overview.rows - start) / 50];
}

function headline(overview) {
  const { attributes, baseline, algorithm } = overview;
  const drifting = attributes.filter((a) => a.level === "major" || a.level === "minor");
  const changed = attributes.filter((a) => a.level === "changed").length;
  const [shares] = openAlerts(overview, null);
  const levels = [overview.classLevel, drifting[0]?.level];
  const level = ["major", "minor"].find((each) => levels.includes(each)) ?? "steady";
  let title = overview.rows ? "No drift alert is open" : "No labelled rows yet";
  if (shares) title = "The class shares have moved";
  if (drifting.length) {
    const verb = drifting.length === 1 ? "has" : "have";
    const names = drifting.slice(0, 3).map((a, i) => [i > 0 && ", ", named(a.name)]);
    title = [
      `${drifting.length} of ${count(attributes.length, "attribute")} ${verb} drifted: `,
      names,
      drifting.length > 3 && ", …",
    ];
  }
  const fact = (label, value) => el("div", el("small", label), el("b", value));
  return el(
    `section.verdict.${level}`,
    el(
      "div.words",
      el("h1", title),
      shares && el("p", `${sentence(shares.message)}, ${rowsAgo(shares, overview)}.`),
      changed > 0 &&
        el(
          "p.muted",
          `The baseline's bins no longer fit ${count(changed, "attribute")} with no alert.`,
        ),
    ),
    fact("Labelled rows", whole(overview.rows)),
    fact(
      "In force",
      overview.pinned
        ? `v${overview.pinned}, pinned`
        : overview.latest
          ? `v${overview.latest}`
          : "no cuts",
    ),
    fact("Baseline", baseline.number ? `v${baseline.number}` : "none"),
    fact("Algorithm", algorithm),
  );
}

function rankRow(overview, a, selected, open) {
  const [alert] = openAlerts(overview, a.name);
  return choice(
    selected,
    open,
    [
      named(a.name),
      alert && el("small", KINDS[alert.kind]),
      alert && el("small", rowsAgo(alert, overview)),
    ],
    el("td", badge(a.level)),
    el("td.number", fixed(a.psi)),
    el("td.number", fixed(a.lost)),
  );
}

/** What happened, and whether the cuts in force have followed. */
function findings(overview, alerts, { timeline: { changed }, why }) {
  let cuts = why && `It has no cuts: ${why}.`;
  if (changed && overview.pinned && overview.pinned < changed.number) {
    cuts = el(
      "b",
      `Version ${overview.pinned} is pinned, so the newer cuts of version ${changed.number} are not in force.`,
    );
  } else if (changed && !why) {
    cuts = `Its cuts last changed at row ${whole(changed.rows)}, in version ${changed.number} (${clock(changed.time)}).`;
  }
  return [
    alerts.map((alert) => el("p.finding", `${sentence(alert.message)}.`)),
    el("p.muted", cuts),
  ];
}

function whenTile(overview, [alert]) {
  if (alert)
    return tile(
      "Alert opened",
      `Row ${whole(alert.rows)}`,
      openedAt(alert) || rowsAgo(alert, overview),
    );
  const { number, rows, time } = overview.baseline;
  return tile("Measured since", `Row ${whole(rows)}`, number ? clock(time) : "no baseline yet");
}

function marks(overview, name) {
  const mark = ({ rows, kind, resolved }) =>
    resolved === null
      ? { row: rows, text: sentence(KINDS[kind]), colour: "major" }
      : { row: rows, text: `${sentence(KINDS[kind])} (resolved)`, colour: "muted", dashed: true };
  const own = overview.alerts.filter((alert) => alert.attribute === name).map(mark);
  const notes = overview.landmarks.flatMap(({ number, rows }) => [
    ...(number === overview.pinned
      ? [{ row: rows, text: "Pinned", colour: "accent", dashed: true }]
      : []),
    ...(number === overview.baseline.number
      ? [{ row: rows, text: "Baseline", colour: "accent", dashed: true }]
      : []),
  ]);
  return [...own.filter((m) => !m.dashed), ...notes, ...own.filter((m) => m.dashed)];
}

function chartCaption(timeline, classes, shaded) {
  if (!timeline.rows.length) return "No version was published in these rows.";
  const ramp = el("span.ramp", {
    style: { background: `linear-gradient(to right, transparent, ${COLOURS[shaded]})` },
  });
  return [
    el(
      "span",
      "Lines are cuts, over labelled rows. Drag to zoom.",
      !timeline.exact && " Some versions are left out at this scale.",
    ),
    shaded === null
      ? el("span", "Stronger colour is a purer bin")
      : el(
          "span",
          "Share of ",
          named(classes[shaded]),
          ": 0%",
          ramp,
          percent(largestShare(timeline, shaded)),
        ),
  ];
}

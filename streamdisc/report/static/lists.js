// The plain lists: a stream's alerts, and a server's streams.

function alertsScreen(app) {
  const node = el("section.card");

  function show(overview) {
    const row = (alert) =>
      choice(
        false,
        () => app.go({ screen: "drift", attribute: alert.attribute }),
        alert.attribute === null ? el("em", "class shares") : named(alert.attribute),
        el("td", alert.resolved === null ? badge("major", "Open") : badge("steady", "Resolved")),
        el("td", sentence(alert.message)),
        el("td.number", fixed(alert.size)),
        el("td", openedAt(alert)),
        el("td.number", whole(alert.rows)),
        el("td.number", alert.resolved === null ? "–" : whole(alert.resolved)),
      );
    const alerts = [...overview.alerts].sort(
      (a, b) => (b.resolved === null) - (a.resolved === null),
    );
    const headings = [
      "Attribute",
      "State",
      "What changed",
      ">Size",
      "Opened",
      ">Opened at row",
      ">Resolved at row",
    ];
    refill(
      node,
      alerts.length
        ? el("div.scroll", table(headings, alerts.map(row)))
        : empty("There have been no alerts."),
    );
  }

  return { node, load() {}, show };
}

function streamsScreen(app) {
  const search = searchBox("Find a stream", () => app.go({}));
  const [banner, body] = [el("div"), el("div.scroll")];

  const row = (stream) =>
    choice(
      false,
      () => app.go({ stream: stream.name }),
      named(stream.name),
      el("td", stream.alerts ? badge("major", count(stream.alerts, "alert")) : badge("steady")),
      el(
        "td",
        stream.worst && [
          stream.worst.attribute !== null && [named(stream.worst.attribute), ": "],
          KINDS[stream.worst.kind],
        ],
      ),
      el("td.number", whole(stream.rows)),
      el("td.number", stream.active ? `v${stream.active}` : "no cuts", stream.pinned && ", pinned"),
      el("td.number", ago(stream.sinceRow)),
      el("td.number", ago(stream.sinceLabel)),
    );

  function show(_, { streams, matches, total, alerted }) {
    const title = alerted
      ? `Drift in ${whole(alerted)} of ${count(total, "stream")}`
      : total
        ? "No drift alert is open"
        : "No streams yet";
    refill(banner, el(`section.verdict.${alerted ? "major" : "steady"}`, el("h1", title)));
    const headings = [
      "Stream",
      "Status",
      "Largest alert",
      ">Labelled rows",
      ">In force",
      ">Last row",
      ">Last label",
    ];
    refill(
      body,
      streams.length
        ? table(headings, streams.map(row))
        : empty(total ? "No stream matches." : "Create one with streamdisc-ctl or a client."),
      matches > streams.length &&
        empty(`Search to see the other ${whole(matches - streams.length)}.`),
    );
  }

  const card = el("section.card", el("div.heading", el("h2", "Streams"), search), body);
  return {
    node: el("div", banner, card),
    load: () => app.source.streams({ find: search.value }),
    show,
  };
}

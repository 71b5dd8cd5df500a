// Two versions, side by side.

function compareScreen(app) {
  const pickers = { old: versionPicker(app, "old", "From"), new: versionPicker(app, "new", "To") };
  const list = attributeList("Attributes by change", [
    "Attribute",
    ">Rebinned",
    ">PSI",
    ">Bits lost",
  ]);
  const [problem, detail] = [el("div"), el("section.card.detail")];
  const columns = el("div.columns", list.node, detail);
  const bar = el("section.card.pickers", pickers.old.node, pickers.new.node);
  let held = {}; // versions never change, so a pair is not fetched at every poll

  async function load(state, overview) {
    if (overview.retained < 2) return { refusal: "There are not two versions to compare yet." };
    const { baseline, previous, latest } = overview;
    const old = state.old ?? (baseline.number < latest ? baseline.number : previous);
    const query = { stream: state.stream, old, new: state.new ?? latest };
    try {
      const key = JSON.stringify([query, latest]);
      if (held.key !== key) held = { key, view: await app.source.comparison(query) };
      return { query, view: held.view, attribute: state.attribute };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return { query, refusal: sentence(error.message) };
    }
  }

  function show(overview, { query, view, attribute, refusal }) {
    bar.hidden = !query;
    columns.hidden = !view;
    refill(problem, refusal && empty(refusal));
    for (const side in query && pickers)
      pickers[side].show(overview.landmarks, query[side], view?.[side]);
    if (!view) return;
    const chosen = view.attributes.find((a) => a.name === attribute) ?? view.attributes[0];
    const figures = (a) =>
      [percent(a.rebinned), fixed(a.psi), fixed(a.lost)].map((text) => el("td.number", text));
    list.show(view.attributes, (a) =>
      choice(a === chosen, () => app.go({ attribute: a.name }), named(a.name), figures(a)),
    );
    refill(
      detail,
      el("div.heading", el("h1", named(chosen.name))),
      el("div.tiles", measureTiles(chosen)),
      cutChanges(chosen),
      el(
        "div.heading",
        el("h2", `Both versions in the bins of version ${view.old.number}`),
        classKey(overview.classes),
      ),
      binTable(chosen, overview, [`v${view.old.number}`, `v${view.new.number}`]),
    );
  }

  return { node: el("div", bar, problem, columns), load, show };
}

/** A menu of landmarks. A server can also be asked for any other number or tag. */
function versionPicker(app, side, label) {
  const onchange = ({ target }) => {
    if (target.value) app.go({ [side]: target.value.trim() });
    typed.value = "";
  };
  const menu = el("select", { name: side, onchange });
  const typed = el("input", {
    placeholder: "number or tag",
    ariaLabel: `${label} number or tag`,
    size: 12,
    onchange,
  });
  const published = el("small");
  const option = ({ number, rows, note }) =>
    el("option", { value: number }, `Version ${number}, row ${whole(rows)}`, note && ` (${note})`);
  return {
    node: el("div", el("label", el("b", label), menu), app.source.live && typed, published),
    show(landmarks, wanted, found) {
      const known = !found || landmarks.some((version) => version.number === found.number);
      const versions = [...landmarks, ...(known ? [] : [found])];
      refill(menu, versions.sort((a, b) => b.number - a.number).map(option));
      menu.value = found?.number ?? wanted;
      refill(published, found && clock(found.time));
    },
  };
}

// Where the views come from: the file itself, or the server.

function embeddedSource(views) {
  return {
    live: false,
    overview: () => views.overview,
    attribute: ({ attribute }) => views.attributes.find((view) => view.baseline.name === attribute),
    comparison({ old, new: later }) {
      const pair = views.comparisons.find((c) => c.old.number == old && c.new.number == later);
      if (!pair)
        throw new Refusal("Choose an older version on the left and a newer one on the right.");
      return pair;
    },
  };
}

function serverSource() {
  // Built from parts, as fetch refuses an address that carries a password.
  const root = new URL("api/", location.origin + location.pathname);
  const get = (view) => async (query) => {
    const url = new URL(`${view}?${new URLSearchParams(query)}`, root);
    const reply = await fetch(url, { signal: AbortSignal.timeout(30_000) });
    if (reply.ok) return reply.json();
    throw new (reply.status < 500 ? Refusal : Error)(await reply.text());
  };
  const views = ["streams", "overview", "attribute", "comparison"];
  return { live: true, ...Object.fromEntries(views.map((view) => [view, get(view)])) };
}

/** The question was wrong, as opposed to the server being out of reach. */
class Refusal extends Error {}

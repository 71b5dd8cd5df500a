// Which screen is shown, kept in the address, and refreshed while there is a server.

const POLL_MS = 2000;
const TABS = { drift: "Drift", compare: "Compare versions", alerts: "Alerts" };
const SCREENS = {
  drift: driftScreen,
  compare: compareScreen,
  alerts: alertsScreen,
  streams: streamsScreen,
};

const part = (id) => document.getElementById(id);
const views = JSON.parse(part("views").textContent);
const app = { source: views ? embeddedSource(views) : serverSource(), go };
const { live } = app.source;
const stateInAddress = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

let state = stateInAddress();
let screens = {};
let turn = 0;
let timer, updated;

/** Change the state, where null removes a key, and show the result. */
function go(changes) {
  const before = String(new URLSearchParams(state));
  const kept = "stream" in changes ? changes : { ...state, ...changes };
  state = Object.fromEntries(Object.entries(kept).filter(([, value]) => value !== null));
  const after = String(new URLSearchParams(state));
  // A notebook's frame has no address of its own.
  if (after !== before && location.protocol !== "about:") history.pushState(null, "", `#${after}`);
  refresh();
}

async function refresh() {
  const mine = ++turn;
  const name =
    live && !state.stream ? "streams" : Object.hasOwn(TABS, state.screen) ? state.screen : "drift";
  if (screens.stream !== state.stream) screens = { stream: state.stream };
  const screen = (screens[name] ??= SCREENS[name](app));
  clearTimeout(timer);
  try {
    const overview =
      name === "streams" ? null : await app.source.overview({ stream: state.stream });
    const loaded = await screen.load(state, overview);
    if (mine !== turn) return;
    if (!screen.node.isConnected) fill(part("main"), screen.node);
    showHeader(name, overview);
    screen.show(overview, loaded);
    updated = Date.now() / 1000;
    showStatus(live && badge("steady", "Live"));
  } catch (error) {
    if (mine !== turn) return;
    if (error instanceof Refusal) {
      showHeader(name, null);
      fill(part("main"), empty(sentence(error.message)));
      showStatus(null);
    } else {
      console.error(error);
      showStatus(
        badge("major", updated ? `Not updated since ${clock(updated)}` : "Cannot load"),
        true,
      );
    }
  }
  if (live && !document.hidden) timer = setTimeout(refresh, POLL_MS);
}

function showHeader(current, overview) {
  const open = overview?.alerts.filter((alert) => alert.resolved === null).length;
  const tab = ([screen, text]) =>
    toggle(
      screen === current,
      () => go({ screen }),
      text,
      screen === "alerts" && open > 0 && badge("major", whole(open)),
    );
  const place = live
    ? [
        el("button", { onclick: () => go({ stream: null }) }, "Streams"),
        state.stream && named(state.stream),
      ]
    : named(document.title);
  refill(part("place"), el("b.brand", "streamdisc"), place);
  refill(part("tabs"), overview && Object.entries(TABS).map(tab));
  if (live) document.title = `${open ? `(${open}) ` : ""}${state.stream ?? "Streams"} · streamdisc`;
}

function showStatus(content, stale = false) {
  refill(part("status"), content);
  part("main").classList.toggle("stale", stale);
}

addEventListener("popstate", () => {
  state = stateInAddress();
  refresh();
});
document.addEventListener("visibilitychange", () => live && !document.hidden && refresh());
refresh();

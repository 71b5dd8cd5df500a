// One attribute over time: cuts as lines on bands of class share, with alerts marked.

const CHART_HEIGHT = 300;
const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

/** `onZoom` gets the rows that were dragged over, or null for all of them. */
function timelineChart(onZoom) {
  const tip = el("div.tip", { hidden: true });
  const node = el("div.chart", { role: "img" });
  let plot, scene;

  function create() {
    const axis = {
      stroke: () => theme("muted"),
      font: `12px ${theme("font")}`,
      grid: { show: false },
    };
    axis.ticks = { stroke: () => theme("line"), size: 4, width: 1 };
    const labels = (_, ticks) => ticks.map(figuresFor(ticks));
    const widest = (_, texts) => 20 + 7 * Math.max(4, ...(texts ?? []).map((text) => text.length));
    const options = {
      width: node.clientWidth,
      height: CHART_HEIGHT,
      padding: [24, 28, 0, 0],
      legend: { show: false },
      scales: {
        x: { time: false, range: () => scene.rows },
        y: { range: () => scene.values ?? valueRange(scene.timeline) },
      },
      axes: [
        { ...axis, values: labels, space: 100, size: 28 },
        { ...axis, values: labels, size: widest, splits: ticksBetween },
      ],
      series: [{}, { paths: () => null, points: { show: false } }],
      cursor: {
        points: { show: false },
        drag: { x: true, y: true, uni: 30, dist: 5, setScale: false },
      },
      hooks: { draw: [(u) => paint(u, scene)], setCursor: [explain], setSelect: [zoom] },
    };
    plot = new uPlot(options, [scene.rows, [0, 0]], node);
    plot.over.append(tip);
    plot.over.addEventListener("dblclick", () => onZoom(null));
    const resize = () => plot.setSize({ width: node.clientWidth, height: CHART_HEIGHT });
    new ResizeObserver(() => node.clientWidth && resize()).observe(node);
    matchMedia("(prefers-color-scheme: dark)").onchange = () => plot.redraw(false, true);
  }

  function zoom(u) {
    const { left, top, width, height } = u.select;
    u.setSelect({ width: 0, height: 0 }, false);
    const rows = [Math.floor(u.posToVal(left, "x")), Math.ceil(u.posToVal(left + width, "x"))];
    if (width && height) onZoom(rows, [u.posToVal(top + height, "y"), u.posToVal(top, "y")]);
  }

  function explain(u) {
    const { left, top } = u.cursor;
    const { timeline, classes } = scene;
    const [row, value] = [u.posToVal(left, "x"), u.posToVal(top, "y")];
    const frame = timeline.rows.findLastIndex((start) => start <= row);
    tip.hidden = left < 0 || frame < 0 || timeline.gaps.some(([a, b]) => a < row && row < b);
    if (tip.hidden) return;
    const cuts = timeline.cuts[frame];
    const bin = cuts.filter((cut) => cut < value).length;
    const share = (s, c) => s > 0 && el("div", swatch(c), named(classes[c]), el("b", percent(s)));
    fill(
      tip,
      el("strong", binLabel(cuts, bin, figuresFor(cuts))),
      timeline.shares[frame][bin]?.map(share),
      el("small", `Version ${timeline.numbers[frame]}, row ${whole(timeline.rows[frame])}`),
      el("small", clock(timeline.times[frame])),
    );
    tip.style.left = `${left > u.over.clientWidth / 2 ? left - tip.offsetWidth - 12 : left + 12}px`;
    tip.style.top = `${Math.max(Math.min(top, u.over.clientHeight - tip.offsetHeight), 0)}px`;
  }

  return {
    node,
    show(newScene) {
      scene = newScene;
      node.ariaLabel = scene.label;
      if (plot) plot.setData([scene.rows, [0, 0]]);
      else create();
    },
  };
}

/** uPlot's own ticks add `step` until they pass `high`, which never happens if it rounds away. */
function ticksBetween(plot, axis, low, high, step) {
  const first = Math.ceil(low / step);
  const length = Math.min(Math.floor(high / step) - first + 1, 20);
  return Array.from({ length }, (_, i) => Number(((first + i) * step).toPrecision(15)));
}

/** From the lowest bin's typical value to the highest's, and a margin. */
function valueRange({ extent: [low, high] }) {
  const margin = high / 8 - low / 8 || Math.abs(low) / 8 || 1;
  const inRange = (x) => Math.max(Math.min(x, 1e300), -1e300);
  return [low >= 0 && low < high ? Math.max(low - margin, 0) : low - margin, high + margin].map(
    inRange,
  );
}

/** The largest share of class `c` in any bin, which gets the full colour. */
function largestShare(timeline, c) {
  return timeline.shares.flat().reduce((most, shares) => Math.max(most, shares?.[c] ?? 0), 0) || 1;
}

function paint(u, scene) {
  const { ctx, bbox } = u;
  const within = (at, start, size) =>
    Math.round(Math.max(Math.min(at, start + size + 4), start - 4));
  const x = (row) => within(u.valToPos(row, "x", true), bbox.left, bbox.width);
  const y = (value) => within(u.valToPos(value, "y", true), bbox.top, bbox.height);
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, bbox.top, bbox.width, bbox.height);
  ctx.clip();
  ctx.fillStyle = theme("wash");
  ctx.fillRect(bbox.left, bbox.top, bbox.width, bbox.height);
  paintBands(ctx, scene, x, y);
  paintCuts(ctx, scene, x, y);
  paintGaps(ctx, scene, x, bbox);
  ctx.restore();
  paintMarks(ctx, scene, x, bbox);
}

const frameSpan = ({ timeline, rows }, frame) => [
  timeline.rows[frame],
  timeline.rows[frame + 1] ?? rows[1],
];

/** With a `shaded` class, each band shows its share. Otherwise it shows its commonest class. */
function paintBands(ctx, scene, x, y) {
  const { timeline, shaded } = scene;
  const full = shaded === null ? 1 : largestShare(timeline, shaded);
  timeline.shares.forEach((bins, frame) => {
    const [left, right] = frameSpan(scene, frame).map(x);
    const edges = [-Infinity, ...timeline.cuts[frame], Infinity].map(y);
    bins.forEach((shares, bin) => {
      if (!shares) return;
      const c = shaded ?? shares.indexOf(Math.max(...shares));
      ctx.fillStyle = COLOURS[c];
      ctx.globalAlpha = (0.85 * shares[c]) / full;
      ctx.fillRect(left, edges[bin + 1], right - left, edges[bin] - edges[bin + 1]);
    });
  });
  ctx.globalAlpha = 1;
}

function paintCuts(ctx, scene, x, y) {
  const all = scene.timeline.cuts;
  const lines = new Path2D();
  all.forEach((cuts, frame) => {
    const [left, right] = frameSpan(scene, frame).map(x);
    const before = all[frame - 1]?.length === cuts.length ? all[frame - 1] : cuts;
    cuts.forEach((cut, i) => {
      lines.moveTo(left, y(before[i]));
      lines.lineTo(left, y(cut));
      lines.lineTo(right, y(cut));
    });
  });
  ctx.strokeStyle = theme("text");
  ctx.lineWidth = uPlot.pxRatio * (all.flat().length > 600 ? 0.75 : 1.5);
  ctx.stroke(lines);
}

function paintGaps(ctx, { timeline }, x, bbox) {
  const text = "versions not retained";
  Object.assign(ctx, { font: `${12 * uPlot.pxRatio}px ${theme("font")}`, textAlign: "center" });
  for (const [left, right] of timeline.gaps.map((gap) => gap.map(x))) {
    ctx.fillStyle = theme("card");
    ctx.fillRect(left, bbox.top, right - left, bbox.height);
    ctx.fillStyle = theme("muted");
    if (ctx.measureText(text).width < right - left) {
      ctx.fillText(text, (left + right) / 2, bbox.top + bbox.height / 2);
    }
  }
}

/** `marks` come in order of importance, and a label that would cover an earlier one is left out. */
function paintMarks(ctx, { marks, rows }, x, bbox) {
  const px = uPlot.pxRatio;
  const taken = [];
  ctx.save();
  Object.assign(ctx, {
    font: `600 ${11.5 * px}px ${theme("font")}`,
    textAlign: "left",
    textBaseline: "middle",
  });
  for (const { row, text, colour, dashed } of marks) {
    if (row < rows[0] || row > rows[1]) continue;
    const [at, width] = [x(row), ctx.measureText(text).width + 10 * px];
    const left = at + width > bbox.left + bbox.width ? at - width : at;
    const free = taken.every(([a, b]) => left > b || left + width < a);
    ctx.strokeStyle = ctx.fillStyle = theme(colour);
    ctx.lineWidth = (dashed ? 1 : 2) * px;
    ctx.setLineDash(dashed ? [4 * px, 3 * px] : []);
    ctx.beginPath();
    ctx.moveTo(at, bbox.top - (free ? 18 : 3) * px);
    ctx.lineTo(at, bbox.top + bbox.height);
    ctx.stroke();
    if (!free) continue;
    taken.push([left, left + width]);
    ctx.fillText(text, left + 5 * px, bbox.top - 11 * px);
  }
  ctx.restore();
}

// Line charts, with uPlot. Points are evenly spaced, as runs may be minutes or months apart.
"use strict";

const CHART_HEIGHT = 220;
const LETTER_WIDTH = 7.2;

const LINE_COLOURS = 6;
const LEAST_ZOOMED_POINTS = 3;

/**
 * The point that each chart last described, by its key, as zooming makes the chart anew.
 * @type {Map<string, string>}
 */
const describedPoints = new Map();

/** @param {number} at */
function lineColour(at) {
  return `line-${at % LINE_COLOURS}`;
}

/** @param {Run[]} runs oldest first */
function runLabels(runs) {
  const withinADay = runs[runs.length - 1].date - runs[0].date < DAY;
  return runs.map((run) => (withinADay && run.date ? timeText(run).slice(11, 16) : dayText(run)));
}

/** @param {string} name */
function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}

/**
 * A bar along the top, for what went on over several points.
 * @param {import("uplot")} plot
 * @param {number} from
 * @param {number} to
 */
function drawStretch({ ctx, bbox }, from, to) {
  const left = Math.max(from, bbox.left);
  const width = Math.min(to, bbox.left + bbox.width) - left;
  if (width > 0) ctx.fillRect(left, bbox.top, width, 3 * devicePixelRatio);
}

/**
 * @param {import("uplot")} plot
 * @param {ChartSpec} spec
 */
function drawMarks(plot, spec) {
  const { ctx, bbox } = plot;
  let wordEnds = -Infinity;
  ctx.save();
  for (const mark of [...(spec.marks ?? [])].sort((a, b) => a.at - b.at)) {
    const x = plot.valToPos(mark.at, "x", true);
    const value = mark.value ?? null;
    ctx.fillStyle = ctx.strokeStyle = colourOf(mark.colour);
    if (mark.until) drawStretch(plot, x, plot.valToPos(mark.until, "x", true));
    if (x < bbox.left || x > bbox.left + bbox.width) continue;
    ctx.font = `${mark.word ? "" : "bold"} ${(mark.word ? 11 : 14) * devicePixelRatio}px system-ui, sans-serif`;
    ctx.textAlign = "center";
    ctx.textBaseline = "bottom";
    if (mark.sign) {
      const y =
        value === null ? bbox.top + bbox.height : plot.valToPos(value, "y", true) - 2 * devicePixelRatio;
      ctx.fillText(mark.sign, x, y);
    } else if (mark.word) {
      const half = ctx.measureText(mark.word).width / 2 + 3;
      ctx.lineWidth = devicePixelRatio;
      ctx.setLineDash([4, 4]);
      ctx.strokeRect(x, bbox.top, 0, bbox.height);
      if (x - half > wordEnds) {
        ctx.fillText(mark.word, x, bbox.top);
        wordEnds = x + half;
      }
    }
  }
  ctx.restore();
}

/**
 * A span of at least a tenth, so that quiet noise looks quiet.
 * @param {number | null} low
 * @param {number | null} high
 * @param {boolean | undefined} fromZero
 * @returns {[number, number]}
 */
function heightRange(low, high, fromZero) {
  if (low === null || high === null) return [0, 1];
  if (fromZero) return [0, high * 1.08 || 1];
  const middle = (low + high) / 2;
  const reach = Math.max(0.62 * (high - low), 0.05 * Math.abs(middle)) || 1;
  return [low >= 0 ? Math.max(middle - reach, 0) : middle - reach, middle + reach];
}

/**
 * @param {ChartSpec} spec
 * @param {number} width
 * @param {(index: number) => void} point
 * @param {Zoom} zoom
 * @returns {import("uplot").Options}
 */
function chartOptions(spec, width, point, zoom) {
  const grid = { stroke: colourOf("rule"), width: 1 };
  const axis = { stroke: colourOf("quiet"), grid, ticks: grid, font: "12px system-ui, sans-serif" };
  const longest = (/** @type {string[]} */ texts) =>
    LETTER_WIDTH * texts.reduce((most, text) => Math.max(most, text.length), 0);
  const labels = spec.xLabels.map((text) => (text.length > 24 ? `${text.slice(0, 23)}…` : text));
  const edge = { width: 0, points: { show: false }, spanGaps: true };
  const count = spec.lines.length;
  return {
    width,
    height: CHART_HEIGHT,
    padding: [16, Math.max(12, longest(labels) / 2), 0, 0],
    legend: { show: false },
    cursor: {
      y: false,
      points: { show: false },
      drag: { x: true, y: false, setScale: false },
      bind: { dblclick: () => () => (zoom.reset(), null) },
    },
    scales: {
      x: { time: false, min: zoom.first, max: zoom.last, range: () => [zoom.first - 0.3, zoom.last + 0.3] },
      y: spec.logarithmic ? { distr: 3 } : { range: (_, low, high) => heightRange(low, high, spec.fromZero) },
    },
    axes: [
      {
        ...axis,
        size: 30,
        space: longest(labels) + 16,
        incrs: [1, 10, 100, 1000, 10000].flatMap((power) => [1, 2, 5].map((factor) => factor * power)),
        values: (_, ticks) => ticks.map((tick) => labels[tick] ?? ""),
      },
      {
        ...axis,
        size: (_, texts) => 22 + longest(texts ?? []),
        values: (_, ticks) => {
          const largest = Math.max(...ticks.map(Math.abs));
          return ticks.map((tick) => (tick === null ? "" : spec.yText(tick, largest)));
        },
      },
    ],
    series: [
      {},
      ...spec.lines.map((line) => ({
        stroke: colourOf(line.colour),
        width: 1.6,
        dash: line.dash,
        spanGaps: !line.breaks,
        points: { show: !line.plain && zoom.last - zoom.first < 120, size: 4, fill: colourOf(line.colour) },
      })),
      ...(spec.band ? [edge, edge] : []),
    ],
    bands: spec.band ? [{ series: [count + 2, count + 1], fill: colourOf("band") }] : [],
    hooks: {
      draw: [(plot) => drawMarks(plot, spec)],
      setSelect: [
        (plot) => {
          const { left, width: dragged } = plot.select;
          if (dragged > 0) zoom.to(plot.posToIdx(left), plot.posToIdx(left + dragged));
        },
      ],
      setCursor: [(plot) => typeof plot.cursor.idx === "number" && point(plot.cursor.idx)],
    },
  };
}

/**
 * The points that a chart shows. The address names them by their keys, so that a link outlives later runs.
 * @param {ChartSpec} spec
 */
function zoomOf({ id, xKeys }) {
  const end = xKeys.length - 1;
  const [from, until] = [`from-${id}`, `to-${id}`].map((name) => xKeys.indexOf(setting(name)));
  const [first, last] = from >= 0 && until > from ? [from, until] : [0, end];
  const to = (/** @type {number} */ low, /** @type {number} */ high) => {
    const span = Math.min(Math.max(Math.round(high - low), LEAST_ZOOMED_POINTS - 1), end);
    const start = Math.min(Math.max(Math.round(low), 0), end - span);
    const ends = span === end ? ["", ""] : [xKeys[start], xKeys[start + span]];
    location.replace(addressWith({ [`from-${id}`]: ends[0], [`to-${id}`]: ends[1] }));
  };
  return {
    first,
    last,
    to,
    reset: () => to(0, end),
    scale: (/** @type {number} */ factor, /** @type {number} */ centre) => {
      const reach = (factor * (last - first)) / 2;
      to(centre - reach, centre + reach);
    },
    move: (/** @type {number} */ points) => to(first + points, last + points),
  };
}

/** @typedef {ReturnType<typeof zoomOf>} Zoom */

/**
 * Each is a button, and most are a key too.
 * @param {Zoom} zoom
 * @param {() => number} current the point that is described
 */
function zoomActions(zoom, current) {
  const half = Math.ceil((zoom.last - zoom.first) / 2);
  return [
    { name: "Zoom in", sign: "+", keys: ["+", "="], act: () => zoom.scale(1 / 2, current()) },
    { name: "Zoom out", sign: "−", keys: ["-"], act: () => zoom.scale(2, current()) },
    { name: "Move left", sign: "‹", keys: ["PageUp"], act: () => zoom.move(-half) },
    { name: "Move right", sign: "›", keys: ["PageDown"], act: () => zoom.move(half) },
    { name: "Show all", sign: "All", keys: ["0"], act: zoom.reset },
  ];
}

/**
 * The point that was last under the pointer stays described, so that its links can be reached.
 * @param {ChartSpec} spec
 */
function chart(spec) {
  const label = `${spec.label}. The arrow keys move from point to point, and plus and minus zoom.`;
  const holder = el("div", {
    id: `chart-${spec.id}`,
    class: "chart",
    tabindex: "0",
    role: "img",
    "aria-label": label,
  });
  const readout = el("p", { class: "readout", "aria-live": "polite" });
  const zoom = zoomOf(spec);
  const within = (/** @type {number} */ index) => Math.min(Math.max(index, zoom.first), zoom.last);
  let current = -1;
  /** @type {import("uplot") | undefined} */
  let plot;
  const point = (/** @type {number} */ index) => {
    if (index !== current) fill(readout, spec.describe((current = index)));
    describedPoints.set(spec.id, spec.xKeys[index]);
  };
  const remembered = spec.xKeys.indexOf(describedPoints.get(spec.id) ?? "");
  point(remembered < 0 ? zoom.last : within(remembered));
  const actions = zoomActions(zoom, () => current);
  holder.onkeydown = (event) => {
    const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: zoom.first, End: zoom.last }[
      event.key
    ];
    const action = actions.find(({ keys }) => keys.includes(event.key));
    // With one of these the key is the browser's: Back, Forward, or its own zoom.
    if ((wanted === undefined && !action) || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    if (wanted === undefined) return action?.act();
    const index = Math.min(Math.max(wanted, 0), spec.xKeys.length - 1);
    if (index !== within(index)) zoom.move(index - within(index));
    else plot?.setCursor({ left: plot.valToPos(index, "x"), top: 1 });
    point(index);
  };
  const buttons = actions.map(({ name, sign, act }) => {
    const button = el("button", { type: "button", title: name, "aria-label": name, tabindex: "-1" }, sign);
    button.onclick = act;
    return button;
  });
  const observer = new ResizeObserver(() => {
    const width = holder.clientWidth;
    // uPlot draws a line through what is undefined, and stops it at null.
    const lines = spec.lines.map(({ values, breaks }) =>
      values.map((value, at) => value ?? (breaks?.[at] ? null : undefined)),
    );
    const columns = [...lines, ...(spec.band ?? [])];
    if (plot) plot.setSize({ width, height: CHART_HEIGHT });
    else if (width)
      plot = new uPlot(
        chartOptions(spec, width, point, zoom),
        [spec.xLabels.map((_, x) => x), ...columns],
        holder,
      );
  });
  observer.observe(holder);
  liveParts.push({ holder, stop: () => (observer.disconnect(), plot?.destroy()) });
  const canZoom = spec.xKeys.length > LEAST_ZOOMED_POINTS;
  return [
    holder,
    el("div", { class: "under-chart" }, readout, canZoom && el("div", { class: "zoom" }, buttons)),
  ];
}

/** @param {ChartLine} line */
function lineSample(line) {
  const sample = drawing(
    [
      [0, 5],
      [28, 5],
    ],
    28,
    10,
  );
  sample.style.stroke = `var(--${line.colour})`;
  sample.style.strokeWidth = "2";
  sample.style.strokeDasharray = (line.dash ?? []).join(" ");
  return el("span", { class: "key" }, sample, " ", line.label);
}

// Line charts, with uPlot. Points are evenly spaced, as runs may be minutes or months apart.
"use strict";

const CHART_HEIGHT = 220;
const LETTER_WIDTH = 7.2;

/** @type {Set<{holder: HTMLElement, stop: () => void}>} */
const liveCharts = new Set();

function stopDetachedCharts() {
  for (const live of liveCharts)
    if (!live.holder.isConnected) {
      live.stop();
      liveCharts.delete(live);
    }
}

/** @param {string} name */
function colourOf(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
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
    const value = spec.lines[0].values[mark.at];
    if (x < bbox.left || x > bbox.left + bbox.width) continue;
    ctx.fillStyle = ctx.strokeStyle = colourOf(mark.colour);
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
 * @returns {import("uplot").Options}
 */
function chartOptions(spec, width, point) {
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
    cursor: { y: false, points: { show: false } },
    scales: {
      x: { time: false, range: (_, low, high) => [low - 0.3, high + 0.3] },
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
        values: (_, ticks) => ticks.map((tick) => (tick === null ? "" : spec.yText(tick))),
      },
    ],
    series: [
      {},
      ...spec.lines.map((line) => ({
        stroke: colourOf(line.colour),
        width: 1.6,
        dash: line.dash,
        spanGaps: true,
        points: { show: !line.plain && line.values.length <= 120, size: 4, fill: colourOf(line.colour) },
      })),
      ...(spec.band ? [edge, edge] : []),
    ],
    bands: spec.band ? [{ series: [count + 2, count + 1], fill: colourOf("band") }] : [],
    hooks: {
      draw: [(plot) => drawMarks(plot, spec)],
      setCursor: [(plot) => typeof plot.cursor.idx === "number" && point(plot.cursor.idx)],
    },
  };
}

/**
 * The point that was last under the pointer stays described, so that its links can be reached.
 * @param {ChartSpec} spec
 */
function chart(spec) {
  const label = `${spec.label}. The arrow keys move from point to point.`;
  const holder = el("div", { class: "chart", tabindex: "0", role: "img", "aria-label": label });
  const readout = el("p", { class: "readout", "aria-live": "polite" });
  const last = spec.xLabels.length - 1;
  let current = -1;
  /** @type {import("uplot") | undefined} */
  let plot;
  const point = (/** @type {number} */ index) => {
    if (index !== current) fill(readout, spec.describe((current = index)));
  };
  point(last);
  holder.onkeydown = (event) => {
    const wanted = { ArrowLeft: current - 1, ArrowRight: current + 1, Home: 0, End: last }[event.key];
    // With Alt or Meta an arrow is the browser's Back or Forward.
    if (wanted === undefined || !plot || event.altKey || event.metaKey) return;
    event.preventDefault();
    const index = Math.min(Math.max(wanted, 0), last);
    plot.setCursor({ left: plot.valToPos(index, "x"), top: 1 });
    point(index);
  };
  const observer = new ResizeObserver(() => {
    const width = holder.clientWidth;
    const columns = [...spec.lines.map((line) => line.values), ...(spec.band ?? [])];
    if (plot) plot.setSize({ width, height: CHART_HEIGHT });
    else if (width)
      plot = new uPlot(chartOptions(spec, width, point), [spec.xLabels.map((_, x) => x), ...columns], holder);
  });
  observer.observe(holder);
  liveCharts.add({ holder, stop: () => (observer.disconnect(), plot?.destroy()) });
  return [holder, readout];
}

/**
 * @param {[number, number][]} points
 * @param {number} width
 * @param {number} height
 */
function drawing(points, width, height) {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  const line = svg.appendChild(document.createElementNS(space, "polyline"));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", String(width));
  svg.setAttribute("height", String(height));
  svg.setAttribute("aria-hidden", "true");
  line.setAttribute("points", points.join(" "));
  return svg;
}

/** @param {string} letters "a" for the lowest value, to "z" */
function sparkline(letters) {
  const left = 62 - 2 * letters.length;
  return drawing(
    [...letters].map((letter, at) => [left + 2 * at, 21 - 0.8 * (letter.charCodeAt(0) - 97)]),
    62,
    22,
  );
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

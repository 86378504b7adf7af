// One row's latest values across its axes, as lines or as a heat map.
"use strict";

const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3]];
const MOST_LINES = 12;
const TABLE_LINES = 100;
const SIZE_PREFIXES = "KMGTP";

/**
 * @typedef {object} Sweep
 * @property {string} axis
 * @property {string[]} stops the axis's values
 * @property {{label: string, values: (number | null)[], statuses: string[]}[]} tracks
 * @property {Measurement} like gives the unit and the direction
 */

/**
 * "64K" and "1.5GiB" as numbers, and NaN for what is none. Only their order matters.
 * @param {string} stop
 */
function sizeOf(stop) {
  const [, digits, prefix] = /^([\d.]+) ?([KMGTP]?)(?:i?B|i)?$/i.exec(stop) ?? [];
  if (!digits) return Number(stop);
  return Number(digits) * 1024 ** (prefix ? 1 + SIZE_PREFIXES.indexOf(prefix.toUpperCase()) : 0);
}

/**
 * Sparse: axes that move together, as a model's M, N and K do, leave nearly all of the grid empty.
 * @param {Result[]} results
 * @param {string} axis
 * @param {Measurement} like
 */
function pointsOf(results, axis, like) {
  const points = results.map((result) => {
    const measurement = result.measurements.find((each) => each.metric === like.metric);
    const others = paramsText(result.params.filter(([name]) => name !== axis));
    const value = measurement ? valueLike(measurement, like) : null;
    return {
      label: [placeText(result), others].filter(Boolean).join(" ") || like.metric,
      stop: result.params.find(([name]) => name === axis)?.[1] ?? "none",
      value,
      status: measurement && value === null ? "incomparable" : result.status,
    };
  });
  const numeric = points.every(({ stop }) => Number.isFinite(sizeOf(stop)));
  points.sort((a, b) => (numeric ? sizeOf(a.stop) - sizeOf(b.stop) : byName(a.stop, b.stop)));
  return {
    stops: [...new Set(points.map(({ stop }) => stop))],
    lines: groupsOf(points, ({ label }) => label).sort((a, b) => byName(a[0].label, b[0].label)),
  };
}

/**
 * @param {ReturnType<typeof pointsOf>["lines"]} lines
 * @param {string[]} stops
 * @returns {Sweep["tracks"]}
 */
function tracksOf(lines, stops) {
  return lines.map((line) => {
    const byStop = new Map(line.map((point) => [point.stop, point]));
    return {
      label: line[0].label,
      values: stops.map((stop) => byStop.get(stop)?.value ?? null),
      statuses: stops.map((stop) => byStop.get(stop)?.status ?? "ok"),
    };
  });
}

/** @param {Sweep} sweep */
function extremesOf({ tracks }) {
  const values = tracks
    .flatMap((track) => track.values.flatMap((value) => value ?? []))
    .sort((a, b) => a - b);
  return [values[0], values[values.length - 1]];
}

/** @param {string} status */
function absence(status) {
  return status !== "ok" && badge(VERDICTS.has(status) ? status : "broken", status);
}

/** @param {Sweep} sweep */
function sweepLines(sweep) {
  const { axis, stops, tracks, like } = sweep;
  const [low, high] = extremesOf(sweep);
  const logarithmic = low > 0 && high > 50 * low;
  const lines = tracks.map(({ label, values, statuses }, at) => {
    const dash = DASHES[at % DASHES.length];
    return { label, values, colour: lineColour(at), dash, breaks: statuses.map((status) => status !== "ok") };
  });
  return el(
    "section",
    { class: "card" },
    el("p", {}, lines.map(lineSample)),
    chart({
      id: "sweep",
      label: `${like.metric} by ${axis}`,
      xLabels: stops,
      xKeys: stops,
      yText: (value, largest) => valueText(value, like.unit, logarithmic ? Math.sqrt(low * high) : largest),
      lines,
      marks: lines.flatMap(({ colour, breaks }) =>
        breaks.flatMap((isBroken, at) => (isBroken ? [{ at, sign: "✕", colour }] : [])),
      ),
      logarithmic,
      fromZero: low >= 0,
      describe: (at) => [
        el("b", {}, `${axis}=${stops[at]} `),
        tracks.map(
          ({ label, values, statuses }) =>
            (values[at] !== null || statuses[at] !== "ok") &&
            el(
              "span",
              { class: "key" },
              `${label}: `,
              valueText(values[at], like.unit),
              absence(statuses[at]),
            ),
        ),
      ],
    }),
  );
}

/**
 * @param {Sweep} sweep
 * @param {boolean} shaded
 */
function sweepTable(sweep, shaded) {
  const { axis, stops, tracks, like } = sweep;
  const [low, high] = extremesOf(sweep);
  const scale = low > 0 ? Math.log : (/** @type {number} */ value) => value;
  const body = tracks.map(({ label, values, statuses }) => {
    const cells = values.map((value, at) => {
      const cell = el("td", { class: "number" }, valueText(value, like.unit), absence(statuses[at]));
      if (shaded && value !== null)
        cell.style.setProperty(
          "--heat",
          String((scale(value) - scale(low)) / (scale(high) - scale(low) || 1)),
        );
      return cell;
    });
    return el("tr", {}, el("th", { scope: "row" }, label), cells);
  });
  const head = el(
    "tr",
    {},
    el("th", { scope: "col" }, axis),
    stops.map((stop) => el("th", { scope: "col", class: "number" }, stop)),
  );
  return el(
    "div",
    { class: "frame fitted" },
    el("table", { id: "sweep", class: "heat" }, el("thead", {}, head), el("tbody", {}, body)),
  );
}

/** @param {Cell[]} cells */
async function latestResults(cells) {
  // A row has a cell for each metric that is gated.
  const rows = groupsOf(cells, (cell) => cell.key).map(([cell]) => cell);
  const perRun = groupsOf(rows, (cell) => cell.runNumber).map(async (group) => {
    const results = new Map((await loadResults(group[0].runNumber)).map((result) => [result.key, result]));
    // A point that the run lacks altogether has a cell and no result.
    return group.map((cell) => {
      const status = cell.verdict === "removed" ? "removed" : "missing";
      return results.get(cell.key) ?? { ...cell, measurements: [], status };
    });
  });
  return (await Promise.all(perRun)).flat();
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function sweeps(index) {
  const heading = el("h2", {}, "Sweeps");
  const cells = (await loadCells(index)).filter((cell) => cell.key && cell.params.length);
  const rows = groupsOf(cells, (cell) => [cell.suite, cell.row]).filter(
    (group) => groupsOf(group, (cell) => cell.params).length > 1,
  );
  if (!rows.length)
    return {
      content: [
        heading,
        remark("No row has more than one point. Give a suite axes, such as a list of shapes."),
      ],
    };
  const byTitle = new Map(
    rows.map((group) => [[group[0].suite, group[0].row].filter(Boolean).join(" / "), group]),
  );
  const titles = [...byTitle.keys()].sort(byName);
  const title = chosen("sweep", titles);
  const everywhere = await latestResults(byTitle.get(title) ?? []);
  const platforms = [...new Set(everywhere.map((result) => result.platform))].sort(byName);
  const platform = chosen("platform", ["", ...platforms]);
  const results = everywhere.filter((result) => !platform || result.platform === platform);
  const measurements = results.flatMap((result) => result.measurements);
  const metrics = [...new Set(measurements.map((each) => each.metric))];
  const like = measurements.find((each) => each.metric === chosen("metric", metrics));
  const byAxis = groupsOf(
    results.flatMap((result) => result.params),
    ([name]) => name,
  );
  const variety = (/** @type {Param[]} */ params) => new Set(params.map(([, value]) => value)).size;
  const axes = byAxis.sort((a, b) => variety(b) - variety(a)).map(([[name]]) => name);
  const choices = [
    menu("sweep", "Row", optionsOf(titles), title),
    menu("platform", "Platform", optionsOf(platforms, "All"), platform),
  ];
  if (!like)
    return {
      content: [heading, controls(choices), remark("None of its points has a value in the latest run.")],
    };
  const axis = chosen("axis", axes);
  const { stops, lines } = pointsOf(results, axis, like);
  const [shownLines, more] = firstOf("lines", lines, TABLE_LINES);
  const used = new Set(shownLines.flat().map(({ stop }) => stop));
  const shownStops = stops.filter((stop) => used.has(stop));
  const sweep = { axis, stops: shownStops, tracks: tracksOf(shownLines, shownStops), like };
  const forms = lines.length > MOST_LINES ? ["heat map"] : ["lines", "heat map"];
  const form = chosen("form", forms);
  return {
    content: [
      heading,
      controls(
        choices,
        menu("metric", "Metric", optionsOf(metrics), like.metric),
        menu("axis", "Across", optionsOf(axes), sweep.axis),
        menu("form", "As", optionsOf(forms), form),
      ),
      remark(
        `${title}: the latest ${like.metric}${like.better && `, where ${like.better} is better`}.`,
        form === "heat map" && " A stronger shade is a larger value.",
      ),
      form === "lines" && sweepLines(sweep),
      sweepTable(sweep, form === "heat map"),
      more,
    ],
    csv: async () => [
      ["row", "line", sweep.axis, like.metric, "unit", "status"],
      ...lines.flat().map(({ label, stop, value, status }) => [title, label, stop, value, like.unit, status]),
    ],
  };
}

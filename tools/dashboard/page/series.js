// One row's history, with a chart for each of its shapes.
"use strict";

const RECENT_RUNS = 100;

/**
 * @typedef {object} Moment one run of one row
 * @property {number} number
 * @property {Run} run
 * @property {number | null} value
 * @property {string} unit
 * @property {number | null} low
 * @property {number | null} high
 * @property {string} status
 * @property {{kind: string, word: string, change: number | null, text: string}[]} events
 */

/**
 * @param {RowFile} file
 * @param {StoredMetric | undefined} metric
 * @param {Run[]} runs
 * @returns {Moment[]} oldest first
 */
function momentsOf(file, metric, runs) {
  /** @type {Moment[]} */
  const moments = [];
  const points = metric?.points ?? [];
  for (let at = 0; at < points.length; at += 4) {
    const [number, value, low, high] = points.slice(at, at + 4);
    moments.push({
      number: Number(number),
      run: runs[Number(number)],
      value,
      unit: metric?.unit ?? "",
      low,
      high,
      status: "ok",
      events: [],
    });
  }
  for (const [point, unit] of metric?.otherUnits ?? []) moments[point].unit = unit;
  for (const [point, kind, change, text] of metric?.events ?? [])
    moments[point].events.push({ kind, word: kind, change, text });
  for (const [number, status, text] of file.gaps) {
    const events = [{ kind: status === "skipped" ? status : "broken", word: status, change: null, text }];
    moments.push({ number, run: runs[number], value: null, unit: "", low: null, high: null, status, events });
  }
  return moments.sort((a, b) => b.number - a.number);
}

/**
 * @param {Index} index
 * @param {Moment[]} moments
 * @param {string} unit
 * @param {string} label
 */
function historyChart(index, moments, unit, label) {
  const marks = moments.flatMap((moment, at) =>
    moment.events.map(({ kind }) => {
      const { sign, tone } = styleOf(kind);
      return {
        at,
        colour: tone === "plain" ? "quiet" : tone,
        ...(VERDICTS.has(kind) ? { sign } : { word: kind }),
      };
    }),
  );
  const withinADay = moments[moments.length - 1].run.date - moments[0].run.date < DAY;
  const highest = moments.reduce((most, { value }) => Math.max(most, value ?? 0), 0);
  // A band far wider than the values would flatten them.
  const capped = (/** @type {number | null} */ edge) =>
    edge === null ? null : Math.min(edge, 1.5 * highest);
  return chart({
    label,
    xLabels: moments.map(({ run }) => (withinADay && run.date ? timeText(run).slice(11, 16) : dayText(run))),
    yText: (value) => valueText(value, unit),
    lines: [{ label, values: moments.map((moment) => moment.value), colour: "line-0" }],
    band: [moments.map((moment) => capped(moment.low)), moments.map((moment) => capped(moment.high))],
    marks,
    describe: (at) => {
      const { run, value, unit: own, events } = moments[at];
      const told = events.map((event) => [" ", badge(event.kind, event.word)]);
      return [el("b", {}, valueText(value, own) || "No value"), told, " in ", runLine(index, run)];
    },
  });
}

/**
 * @param {Index} index
 * @param {Moment[]} all
 * @param {number} first of those that are shown
 * @param {string} key
 * @param {boolean} open
 */
function eventList(index, all, first, key, open) {
  /** @type {string | undefined} */
  let lastMeasured;
  const rows = all.flatMap((moment, at) => {
    const before = lastMeasured;
    if (moment.value !== null) lastMeasured = moment.run.commit;
    return at < first
      ? []
      : moment.events.map((event) => [
          outsideLink(moment.run.url, dayText(moment.run)),
          badge(event.kind, event.word),
          changeText(event.change),
          commitLink(index, moment.run.commit, before),
          event.text,
        ]);
  });
  const list = table(`events-${key}`, ["Run", "Event", ">Change", "Commits", "Detail"], rows.reverse());
  return (
    rows.length > 0 &&
    el(
      "details",
      { open: open && rows.length <= 12 && "" },
      el("summary", {}, counted(rows.length, "event")),
      list,
    )
  );
}

/**
 * @param {RowName} name
 * @param {Cell[]} cells
 */
function relatives(name, cells) {
  const twinOf = name.row.endsWith("-bwd") ? name.row.slice(0, -4) : `${name.row}-bwd`;
  const same = cells.filter(
    (cell) => cell.key && cell.suite === name.suite && paramsText(cell.params) === paramsText(name.params),
  );
  const twins = same.filter((cell) => cell.row === twinOf && placeText(cell) === placeText(name));
  const elsewhere = same.filter((cell) => cell.row === name.row && placeText(cell) !== placeText(name));
  const link = (/** @type {Cell} */ cell, /** @type {string} */ text) => [
    " ",
    el("a", { href: addressWith({ row: cell.key }) }, text),
  ];
  const links = [
    ...twins.map((cell) => link(cell, cell.row)),
    ...elsewhere.map((cell) => link(cell, placeText(cell))),
  ];
  return links.length > 0 && el("p", { class: "relatives" }, "Also:", links);
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function series(index) {
  const key = setting("row");
  if (!/^[0-9a-f]{16}$/.test(key))
    return { content: remark("Choose a row on the ", el("a", { href: "#" }, "overview"), ".") };
  /** @type {[RowFile, Run[], Cell[]]} */
  const [own, runs, cells] = await Promise.all([load(`rows/${key}`), load("runs"), loadCells(index)]);
  const name = nameOf(own.name);
  const shapes = cells.filter(
    (cell) =>
      cell.key && cell.suite === name.suite && cell.row === name.row && placeText(cell) === placeText(name),
  );
  const [keys, more] = firstOf("shapes", [...new Set([key, ...shapes.map((cell) => cell.key)])], 8);
  /** @type {RowFile[]} */
  const files = await Promise.all(keys.map((each) => load(`rows/${each}`)));
  const metrics = [...new Set(files.flatMap((file) => file.metrics.map((each) => each.metric)))];
  const gated = shapes.find((cell) => cell.key === key)?.metric;
  const metricName = chosen("metric", [...metrics.filter((each) => each === gated), ...metrics]);
  const histories = files.map((file, at) => {
    const metric = file.metrics.find((each) => each.metric === metricName);
    return { key: keys[at], name: nameOf(file.name), metric, moments: momentsOf(file, metric, runs) };
  });
  const cards = histories.map(({ key: shapeKey, name: { params }, metric, moments }) => {
    const first = setting("range") ? 0 : Math.max(moments.length - RECENT_RUNS, 0);
    const cell = shapes.find(
      (each) => each.key === shapeKey && (each.metric === metricName || each.value === null),
    );
    const title = paramsText(params) || name.row;
    return el(
      "section",
      { class: "card" },
      el("h3", {}, title, " ", cell && badge(cell.verdict), " ", cell && changeText(cell.change)),
      cell?.reason && remark(cell.reason),
      metric
        ? historyChart(index, moments.slice(first), metric.unit, title)
        : remark(metricName ? `It has never reported ${metricName}.` : "It has never produced a result."),
      eventList(index, moments, first, shapeKey, shapeKey === key),
    );
  });
  const better = histories.find((each) => each.metric)?.metric?.better;
  const long = histories.some((each) => each.moments.length > RECENT_RUNS);
  return {
    content: [
      el(
        "h2",
        {},
        name.row,
        " ",
        el("span", { class: "quiet" }, [name.suite, placeText(name)].filter(Boolean).join(" on ")),
      ),
      relatives(name, cells),
      controls(
        menu("metric", "Metric", optionsOf(metrics), metricName),
        long &&
          menu("range", "Runs", [
            ["", `The last ${RECENT_RUNS}`],
            ["all", "All"],
          ]),
      ),
      metricName &&
        remark(
          `${metricName}${better ? `: ${better} is better` : ""}. The shaded band is what the gate takes for noise. Drag across a chart to zoom, and double-click to go back.`,
        ),
      cards,
      more,
    ],
    csv: async () => [
      [...NAME_TITLES, "metric", "run", "date", "commit", "status", "value", "unit", "band_low", "band_high"],
      ...histories.flatMap((each) =>
        each.moments.map(({ run, status, value, unit, low, high }) => [
          ...nameColumns(each.name),
          metricName,
          run.id,
          timeText(run),
          run.commit,
          status,
          value,
          unit,
          low,
          high,
        ]),
      ),
    ],
  };
}

// One row's history, with a chart for each of its shapes.
"use strict";

const RECENT_RUNS = 100;

/**
 * @typedef {object} Moment one run of one row
 * @property {number} number
 * @property {Run} run
 * @property {number | null} value
 * @property {string} unit
 * @property {string} device
 * @property {number | null} low
 * @property {number | null} high
 * @property {string} status
 * @property {(Omit<StoredEvent, "point"> & {word: string, last?: Moment})[]} events
 */

/**
 * @typedef {object} RowHistory one metric of one row
 * @property {string} key
 * @property {RowName} name
 * @property {StoredMetric | undefined} metric
 * @property {Moment[]} moments oldest first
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
  const devices = new Map(metric?.devices);
  for (let at = 0; at < points.length; at += 4) {
    const [number, value, low, high] = points.slice(at, at + 4);
    const device = devices.get(at / 4) ?? moments.at(-1)?.device ?? "";
    const measured = { value, unit: metric?.unit ?? "", device, low, high };
    moments.push({
      number: Number(number),
      run: runs[Number(number)],
      ...measured,
      status: "ok",
      events: [],
    });
  }
  for (const [point, unit] of metric?.otherUnits ?? []) moments[point].unit = unit;
  for (const event of metric?.events ?? [])
    moments[event.point].events.push({
      ...event,
      word: event.kind,
      last: event.until ? moments[event.until] : undefined,
    });
  for (const [number, status, text] of file.gaps) {
    const events = [{ kind: status === "skipped" ? status : "broken", word: status, text }];
    const unmeasured = { value: null, unit: "", device: "", low: null, high: null };
    moments.push({ number, run: runs[number], ...unmeasured, status, events });
  }
  return moments.sort((a, b) => b.number - a.number);
}

/**
 * @param {string} key
 * @param {string} metricName
 * @returns {Promise<RowHistory & {competitors: string[]}>}
 */
async function loadHistory(key, metricName) {
  /** @type {[RowFile, Run[]]} */
  const [file, runs] = await Promise.all([load(`rows/${key}`), load("runs")]);
  const metric = file.metrics.find((each) => each.metric === metricName);
  const moments = momentsOf(file, metric, runs);
  return { key, name: nameOf(file.name), metric, moments, competitors: file.competitors };
}

/**
 * A competitor's values in the same runs as the row's, and in the row's unit.
 * @param {RowHistory} rival
 * @param {RowHistory} own
 * @param {Moment[]} moments
 */
function rivalOf(rival, own, moments) {
  const [from, to] = [rival.metric, own.metric];
  const byRun = new Map(rival.moments.map((moment) => [moment.number, moment]));
  const values = moments.map(({ number }) => {
    const { value = null, unit } = byRun.get(number) ?? {};
    return from && to && value !== null && unit === from.unit ? valueLike({ ...from, value }, to) : null;
  });
  const ownParams = new Map(own.name.params);
  const label = paramsText(rival.name.params.filter(([name, value]) => ownParams.get(name) !== value));
  return { key: rival.key, label, values };
}

/**
 * @param {ReturnType<typeof rivalOf>[]} rivals
 * @param {RowHistory} own
 * @param {Moment[]} moments
 */
function rivalList(rivals, { key, metric }, moments) {
  const rows = rivals.flatMap((rival) => {
    const at = moments.findLastIndex(({ value }, each) => value !== null && rival.values[each] !== null);
    if (at < 0 || !metric) return [];
    const [ours, theirs] = [Number(moments[at].value), Number(rival.values[at])];
    const speedup = metric.better === "higher" ? ours / theirs : theirs / ours;
    const link = el("a", { href: addressOf({ view: "series", row: rival.key }) }, rival.label);
    const values = [theirs, ours].map((value) => valueText(value, metric.unit));
    return [
      [
        link,
        ...values,
        metric.better && Number.isFinite(speedup) && `${speedup.toFixed(2)}×`,
        dayText(moments[at].run),
      ],
    ];
  });
  const titles = ["Competitor", ">+Its value", ">+This row's", ">+Speedup", "Run"];
  return rows.length > 0 && table(`competitors-${key}`, titles, rows);
}

/**
 * Devices that take turns would draw a saw, so each has its own line.
 * @param {Moment[]} moments
 * @returns {Omit<ChartLine, "colour">[]}
 */
function deviceLines(moments) {
  const devices = [...new Set(moments.filter(({ value }) => value !== null).map(({ device }) => device))];
  if (devices.length < 2) return [{ label: "this row", values: moments.map(({ value }) => value) }];
  return devices.map((each) => ({
    label: each || "no device named",
    values: moments.map(({ device, value }) => (device === each ? value : null)),
  }));
}

/**
 * @param {Moment[]} moments
 * @returns {ChartMark[]}
 */
function eventMarks(moments) {
  return moments.flatMap(({ events, value }, at) =>
    events.map(({ kind, last }) => {
      const { sign, tone } = styleOf(kind);
      const form = VERDICTS.has(kind) ? { sign } : { word: kind };
      return {
        at,
        value,
        until: last && moments.indexOf(last),
        colour: tone === "plain" ? "quiet" : tone,
        ...form,
      };
    }),
  );
}

/**
 * @param {Index} index
 * @param {RowHistory} own
 * @param {Moment[]} moments those that are shown
 * @param {ReturnType<typeof rivalOf>[]} rivals
 */
function historyChart(index, { key, name, metric }, moments, rivals) {
  const ownLines = deviceLines(moments);
  const lines = [...ownLines, ...rivals.map((rival) => ({ ...rival, dash: [6, 4] }))].map((line, at) => ({
    ...line,
    colour: lineColour(at),
  }));
  const highest = moments.reduce((most, { value }) => Math.max(most, value ?? 0), 0);
  // A band far wider than the values would flatten them.
  const capped = (/** @type {number | null} */ edge) =>
    edge === null ? null : Math.min(edge, 1.5 * highest);
  const devicesTakeTurns =
    moments.filter(({ device }, at) => device && device !== moments[at - 1]?.device).length >
      2 * ownLines.length && ownLines.length > 1;
  return [
    lines.length > 1 && el("p", {}, lines.map(lineSample)),
    chart({
      id: key,
      label: paramsText(name.params) || name.row,
      xLabels: runLabels(moments.map(({ run }) => run)),
      xKeys: moments.map(({ run }) => run.key),
      yText: (value, largest) => valueText(value, metric?.unit ?? "", largest),
      lines,
      band: devicesTakeTurns
        ? undefined
        : [moments.map(({ low }) => capped(low)), moments.map(({ high }) => capped(high))],
      marks: eventMarks(moments),
      describe: (at) => {
        const { run, value, unit, device, events } = moments[at];
        const told = events.map((event) => [" ", badge(event.kind, event.word)]);
        const place = ownLines.length > 1 && device && ` on ${device}`;
        return [el("b", {}, valueText(value, unit) || "No value"), told, place, " in ", runLine(index, run)];
      },
    }),
  ];
}

/**
 * @param {Index} index
 * @param {RowHistory} history
 * @param {number} first of the moments that are shown
 * @param {boolean} open
 */
function eventList(index, { key, moments }, first, open) {
  /** @type {string | undefined} */
  let lastMeasured;
  const rows = moments.flatMap((moment, at) => {
    const neighbours = [lastMeasured, moment.run.commit];
    if (moment.value !== null) lastMeasured = moment.run.commit;
    const isShown = (/** @type {Moment["events"][0]} */ { last }) =>
      (last ? moments.indexOf(last) : at) >= first;
    return moment.events.filter(isShown).map((event) => {
      const [good, bad] = event.commits ?? neighbours;
      return [
        outsideLink(moment.run.url, dayText(moment.run)),
        badge(event.kind, event.word),
        changeText(event.change ?? null),
        commitLink(index, bad, good),
        event.incident ? [event.text, " ", incidentLink(event.incident)] : event.text,
      ];
    });
  });
  const list = table(`events-${key}`, ["Run", "Event", ">Change", "Commits", "Detail"], rows.reverse());
  const summary = el("summary", {}, counted(rows.length, "event"));
  return rows.length > 0 && el("details", { open: open && rows.length <= 12 && "" }, summary, list);
}

/**
 * @param {Index} index
 * @param {Awaited<ReturnType<typeof loadHistory>>} history
 * @param {string} metricName
 * @param {number} first of the moments that are shown
 * @returns {Promise<Child>}
 */
async function historyBody(index, history, metricName, first) {
  if (!history.metric)
    return remark(metricName ? `It has never reported ${metricName}.` : "It has never produced a result.");
  const moments = history.moments.slice(first);
  const competitors = await Promise.all(history.competitors.map((key) => loadHistory(key, metricName)));
  const rivals = competitors.map((rival) => rivalOf(rival, history, moments));
  return [historyChart(index, history, moments, rivals), rivalList(rivals, history, moments)];
}

/**
 * For an incident's page.
 * @param {Index} index
 * @param {string} key
 * @param {string} metricName empty for the row's first
 * @param {Run} since which it shows, with the runs that led to it
 */
async function rowChartCard(index, key, metricName, since) {
  /** @type {RowFile} */
  const file = await load(`rows/${key}`);
  const metric = metricName || (file.metrics[0]?.metric ?? "");
  const history = await loadHistory(key, metric);
  const start = history.moments.findIndex(({ run }) => run.key === since.key);
  const first = Math.max(start - RECENT_RUNS / 2, 0);
  return el("section", { class: "card" }, await historyBody(index, history, metric, first));
}

/**
 * @param {RowName} name
 * @param {Cell[]} cells
 */
function relatives(name, cells) {
  const twinOf = name.row.endsWith("-bwd") ? name.row.slice(0, -4) : `${name.row}-bwd`;
  const same = groupsOf(
    cells.filter(
      (cell) => cell.key && cell.suite === name.suite && paramsText(cell.params) === paramsText(name.params),
    ),
    (cell) => cell.key,
  ).map(([cell]) => cell);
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
  /** @type {[RowFile, Cell[]]} */
  const [own, cells] = await Promise.all([load(`rows/${key}`), loadCells(index)]);
  const name = nameOf(own.name);
  const shapes = cells.filter(
    (cell) =>
      cell.key && cell.suite === name.suite && cell.row === name.row && placeText(cell) === placeText(name),
  );
  const [keys, more] = firstOf("shapes", [...new Set([key, ...shapes.map((cell) => cell.key)])], 8);
  /** @type {RowFile[]} */
  const files = await Promise.all(keys.map((each) => load(`rows/${each}`)));
  const metrics = [...new Set(files.flatMap((file) => file.metrics.map((each) => each.metric)))];
  const gated = shapes
    .filter((cell) => cell.key === key)
    .sort((a, b) => rankOf(a.verdict) - rankOf(b.verdict))[0]?.metric;
  const metricName = chosen("metric", [...metrics.filter((each) => each === gated), ...metrics]);
  const histories = await Promise.all(keys.map((each) => loadHistory(each, metricName)));
  const cards = histories.map(async (history) => {
    const first = setting("range") ? 0 : Math.max(history.moments.length - RECENT_RUNS, 0);
    const cell = shapes.find(
      (each) => each.key === history.key && (each.metric === metricName || each.value === null),
    );
    const title = paramsText(history.name.params) || name.row;
    return el(
      "section",
      { class: "card" },
      el("h3", {}, title, " ", cell && badge(cell.verdict), " ", cell && changeText(cell.change)),
      cell?.reason && remark(cell.reason, " ", incidentLink(cell.incident)),
      await historyBody(index, history, metricName, first),
      eventList(index, history, first, history.key === key),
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
          `${metricName}${better ? `: ${better} is better` : ""}. The shaded band is what the gate took for noise.`,
        ),
      await Promise.all(cards),
      more,
    ],
    csv: async () => [
      [
        ...NAME_TITLES,
        "metric",
        "run",
        "date",
        "commit",
        "device",
        "status",
        "value",
        "unit",
        "band_low",
        "band_high",
      ],
      ...histories.flatMap((each) =>
        each.moments.map(({ run, device, status, value, unit, low, high }) => [
          ...nameColumns(each.name),
          ...[metricName, run.id, timeText(run), run.commit, device, status, value, unit, low, high],
        ]),
      ),
    ],
  };
}

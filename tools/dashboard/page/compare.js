// Any two runs, or two platforms, side by side. Every change is head / base - 1, whichever way is better.
"use strict";

/** No metric is called this, as the others in the menu are told by a prefix. */
const ALL_METRICS = "all";
const METRIC_PREFIX = "=";

/**
 * @typedef {object} Pairing one series on both sides
 * @property {Result} name
 * @property {Result | undefined} base
 * @property {Result | undefined} head
 * @property {Measurement | undefined} before
 * @property {Measurement | undefined} after
 */

/**
 * @typedef {object} Outcome
 * @property {string} verdict for its sign and colour
 * @property {string} word
 * @property {string} [note]
 * @property {number | null} [change]
 * @property {number} [loss] the logarithm of how many times worse the head is, where that can be said
 */

/** @typedef {Pairing & Outcome} Difference */

/**
 * @param {Result | undefined} base
 * @param {Result | undefined} head
 * @param {(measurement: Measurement) => boolean} isWanted
 * @returns {Pairing[]}
 */
function pairingsOf(base, head, isWanted) {
  const name = /** @type {Result} */ (head ?? base);
  const measured = [...(head?.measurements ?? []), ...(base?.measurements ?? [])];
  if (!measured.length) return [{ name, base, head, before: undefined, after: undefined }];
  return [...new Set(measured.filter(isWanted).map((each) => each.metric))].map((metric) => {
    const [before, after] = [base, head].map((side) =>
      side?.measurements.find((each) => each.metric === metric),
    );
    return { name, base, head, before, after };
  });
}

/** @param {Result} result */
function faultText({ status, reason }) {
  return [status, reason].filter(Boolean).join(": ");
}

/**
 * @param {Pairing} pairing that lacks a value on one side or both
 * @returns {Outcome}
 */
function absenceOf({ base, head, after }) {
  const inBase = base && base.status !== "ok" ? `in the base, ${faultText(base)}` : "";
  if (!head || (!after && head.status === "ok"))
    return { verdict: "removed", word: "only in base", note: inBase };
  if (after) return { verdict: "new", word: "only in head", note: inBase };
  if (head.status === "skipped") return { verdict: "skipped", word: head.status, note: head.reason };
  if (inBase && base?.status !== "skipped")
    return {
      verdict: "incomparable",
      word: "broken in both",
      note: `${faultText(head)}; ${inBase}`,
    };
  return { verdict: "broken", word: head.status, note: head.reason };
}

/**
 * @param {Pairing} pairing
 * @param {boolean} acrossPlatforms
 * @param {number} threshold
 * @returns {Outcome}
 */
function outcomeOf(pairing, acrossPlatforms, threshold) {
  const { before, after } = pairing;
  if (!before || !after) return absenceOf(pairing);
  const from = valueLike(before, after);
  if (from === null) return { verdict: "incomparable", word: "other unit" };
  if (before.revision !== after.revision) return { verdict: "incomparable", word: "other revision" };
  if (!acrossPlatforms && before.device && after.device && before.device !== after.device)
    return { verdict: "incomparable", word: "other device", note: `${before.device}, then ${after.device}` };
  const ratio = after.value === from ? 1 : after.value / from;
  const change = Number.isFinite(ratio) ? ratio - 1 : null;
  if (!after.better || from <= 0 || after.value <= 0 || change === null)
    return ratio === 1
      ? { verdict: "same", word: "equal", change }
      : { verdict: "inconclusive", word: "changed", change };
  const loss = (after.better === "lower" ? 1 : -1) * Math.log(ratio);
  if (Math.abs(change) <= threshold + 1e-9) return { verdict: "same", word: "close", change, loss };
  return loss > 0
    ? { verdict: "slower", word: "worse", change, loss }
    : { verdict: "faster", word: "better", change, loss };
}

/** @param {Difference[]} differences of one metric and direction, each with a loss */
function meanOf(differences) {
  const { metric, better } = /** @type {Measurement} */ (differences[0].after);
  const loss = differences.reduce((sum, each) => sum + Number(each.loss), 0) / differences.length;
  const change = changeText(Math.expm1(better === "lower" ? loss : -loss));
  const words = change === changeText(0) ? "level" : `${change}, ${loss > 0 ? "worse" : "better"}`;
  const basis = `, by the geometric mean of the ${counted(differences.length, "series")} that both have.`;
  return { loss, line: el("p", {}, `${metric}: `, el("b", {}, words), basis) };
}

/**
 * Only what both sides measured counts, so that a row's absence can never read as a gain. Each metric has its
 * own mean, so that a gain in one cannot hide a loss in another.
 * @param {Difference[]} differences
 */
function aggregate(differences) {
  const means = groupsOf(
    differences.filter(({ loss }) => loss !== undefined),
    ({ after }) => [after?.metric, after?.better],
  ).map(meanOf);
  const left = groupsOf(
    differences.filter(({ loss }) => loss === undefined),
    ({ word }) => word,
  );
  const [shown, more] = firstOf(
    "means",
    means.sort((a, b) => b.loss - a.loss),
    5,
  );
  const nothing =
    setting("q") && !differences.length
      ? "No row matches the search."
      : "They have no measurement in common.";
  return el(
    "div",
    { id: "aggregate" },
    means.length ? [shown.map(({ line }) => line), more] : el("p", {}, nothing),
    left.length > 0 &&
      el(
        "p",
        {},
        "Left out:",
        left.map((group) => [" ", badge(group[0].verdict, `${group.length} ${group[0].word}`)]),
      ),
  );
}

/** @param {Run} run */
function runKind(run) {
  if (run.pullRequest) return `pull request #${run.pullRequest}`;
  if (run.event?.startsWith("pull_request")) return "pull request";
  if (run.discarded) return `discarded: ${run.discarded}`;
  return run.trial ? "trial" : run.partial && "partial";
}

/** @param {Run} run */
function runChoice(run) {
  const code = [run.branch, run.commit?.slice(0, 7), run.dirty && "edited", runKind(run)];
  return [timeText(run).slice(0, 16), run.id, run.suites, run.platforms, ...code].filter(Boolean).join(" · ");
}

/**
 * @param {"base" | "head"} side
 * @param {Run[]} runs
 * @param {number} fallback
 */
async function sideOf(side, runs, fallback) {
  const named = runs.findIndex((run) => run.key === setting(side));
  if (setting(side) && named < 0)
    throw new Error(`The ${side} of this link is a run that the store no longer has.`);
  const number = named < 0 ? fallback : named;
  const all = await loadResults(number);
  const platforms = [...new Set(all.flatMap((result) => [result.platform, placeText(result)]))].sort(byName);
  const platform = platforms.includes(setting(`${side}-platform`)) ? setting(`${side}-platform`) : "";
  // A run on one platform has no menu to choose it from.
  const sole = platform || (platforms.length === 1 ? platforms[0] : "");
  return { number, run: runs[number], platforms, platform, sole, results: all };
}

/** @typedef {Awaited<ReturnType<typeof sideOf>>} Side */

/**
 * The base that follows the head, where the user has chosen none.
 * @param {Run[]} runs
 * @param {Side} head
 */
function usualBase(runs, head) {
  const platform = setting("base-platform");
  const isOtherPlatform = platform && head.sole && platform !== head.sole;
  if (isOtherPlatform && head.platforms.includes(platform)) return head.number;
  const earlier = runs.slice(head.number + 1);
  const hasPlatform = (/** @type {Run} */ run) => !run.trial && run.platforms.split(", ").includes(platform);
  const elsewhere = isOtherPlatform && (earlier.find(hasPlatform) ?? runs.findLast(hasPlatform));
  if (elsewhere) return runs.indexOf(elsewhere);
  return head.run.base ?? runs.indexOf(earlier.find((run) => !run.trial) ?? earlier[0] ?? head.run);
}

/**
 * By what pairs a result with the other side's.
 * @param {Result[]} results
 * @param {boolean} acrossPlatforms
 */
function byPairingKey(results, acrossPlatforms) {
  const rowOf = (/** @type {Result} */ each) => [each.suite, each.row, each.params];
  // No node of a fleet may stand for the others.
  const entries = groupsOf(results, rowOf).flatMap((group) =>
    group.map((each) => {
      const place = acrossPlatforms && group.length === 1 ? "" : [each.platform, each.node];
      return /** @type {const} */ ([JSON.stringify([rowOf(each), place]), each]);
    }),
  );
  return new Map(entries);
}

/**
 * The worst first.
 * @param {Side} base
 * @param {Side} head
 * @param {boolean} across
 * @param {string} metric as in its menu
 * @param {number} threshold
 * @returns {Difference[]}
 */
function differencesOf(base, head, across, metric, threshold) {
  const matches = searchTest();
  const [before, after] = [base, head].map(({ results, sole }) => {
    const place = across ? sole : base.platform || head.platform;
    const isThere = (/** @type {Result} */ each) =>
      !place || [each.platform, placeText(each)].includes(place);
    return byPairingKey(results.filter(isThere), across);
  });
  const isWanted = (/** @type {Measurement} */ each) =>
    metric ? [ALL_METRICS, METRIC_PREFIX + each.metric].includes(metric) : each.gated;
  return [...new Set([...after.keys(), ...before.keys()])]
    .flatMap((key) => pairingsOf(before.get(key), after.get(key), isWanted))
    .map((pairing) => ({ ...pairing, ...outcomeOf(pairing, across, threshold) }))
    .filter((each) => matches(`${searchText(each.name)} ${metricOf(each)} ${each.word}`))
    .sort((a, b) => rankOf(a.verdict) - rankOf(b.verdict) || Math.abs(b.loss ?? 0) - Math.abs(a.loss ?? 0));
}

/** @param {Pairing} pairing */
function metricOf({ before, after }) {
  return (after ?? before)?.metric ?? "";
}

/**
 * @param {Index} index
 * @param {Run[]} runs
 * @param {Side} base
 * @param {Side} head
 */
function sideMenus(index, runs, base, head) {
  /** @type {[string, string][]} */
  const options = runs.map((run) => [run.key, runChoice(run)]);
  /** @type {[string, string]} */
  const following = ["", `Follows the head${setting("base") ? "" : `: ${runChoice(base.run)}`}`];
  const basePlatforms = setting("base")
    ? base.platforms
    : [...new Set([...base.platforms, ...index.platforms])];
  // The head is named from the first change on, or a shared link would move with the next night.
  const pinned = { head: head.run.key };
  return [
    controls(
      menu("head", "Head", options, head.run.key),
      menu("head-platform", "Head's platform", optionsOf(head.platforms, "All"), head.platform, pinned),
    ),
    controls(
      menu("base", "Base", [following, ...options], setting("base"), pinned),
      menu(
        "base-platform",
        "Base's platform",
        optionsOf(basePlatforms.sort(byName), "All"),
        base.platform,
        pinned,
      ),
    ),
  ];
}

/**
 * @param {Difference[]} differences
 * @param {Side} base
 * @param {Side} head
 * @returns {CsvValue[][]}
 */
function differencesCsv(differences, base, head) {
  const sideTitles = (/** @type {string} */ side) => [
    `${side}_run`,
    `${side}_platform`,
    `${side}_node`,
    side,
    `${side}_unit`,
  ];
  return [
    [
      "suite",
      "row",
      "params",
      "metric",
      ...sideTitles("base"),
      ...sideTitles("head"),
      "change",
      "head_is",
      "note",
    ],
    ...differences.map((each) => [
      ...[each.name.suite, each.name.row, paramsText(each.name.params), metricOf(each)],
      ...[base.run.id, each.base?.platform, each.base?.node, each.before?.value, each.before?.unit],
      ...[head.run.id, each.head?.platform, each.head?.node, each.after?.value, each.after?.unit],
      ...[each.change, each.word, each.note],
    ]),
  ];
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function compare(index) {
  /** @type {Run[]} */
  const runs = await load("runs");
  const head = await sideOf("head", runs, index.sources[0]?.[0] ?? 0);
  const base = await sideOf("base", runs, usualBase(runs, head));
  const across = Boolean(base.sole && head.sole && base.sole !== head.sole);
  const metrics = [
    ...new Set(
      [...head.results, ...base.results].flatMap((each) => each.measurements.map(({ metric }) => metric)),
    ),
  ];
  /** @type {[string, string][]} */
  const metricOptions = [
    ["", "Those that are gated"],
    [ALL_METRICS, "All"],
  ];
  for (const each of metrics) metricOptions.push([METRIC_PREFIX + each, each]);
  const metric = chosen(
    "metric",
    metricOptions.map(([value]) => value),
  );
  const differences = differencesOf(base, head, across, metric, index.threshold);
  const [shown, more] = firstOf("rows", differences, 200);
  const text = (/** @type {Measurement | undefined} */ each) => each && valueText(each.value, each.unit);
  const rows = shown.map((each) => [
    badge(each.verdict, each.word),
    index.suites.length > 1 && each.name.suite,
    rowLink(each.name),
    across ? each.name.node : placeText(each.name),
    metrics.length > 1 && metricOf(each),
    text(each.before),
    text(each.after),
    changeText(each.change ?? null),
    each.note,
  ]);
  const titles = [
    "Head is",
    "Suite",
    "Row",
    across ? "Node" : "Platform",
    "Metric",
    ">+Base",
    ">+Head",
    ">Change",
    "Note",
  ];
  const sideLine = (/** @type {Side} */ side) => [
    across && [el("b", {}, side.sole), " in "],
    runLine(index, side.run),
  ];
  const gateLink = el(
    "a",
    { id: "gate", href: addressOf({ view: "pull", head: head.run.key }) },
    "its gate's verdicts",
  );
  return {
    searchable: true,
    content: [
      el("h2", {}, "Compare"),
      sideMenus(index, runs, base, head),
      metrics.length > 1 && controls(menu("metric", "Metric", metricOptions, metric)),
      el("p", { id: "sides" }, "From ", sideLine(base), " to ", sideLine(head), "."),
      head.run.verdict &&
        el(
          "p",
          { class: "notice" },
          "The head was also measured in pairs, which say more: see ",
          gateLink,
          ".",
        ),
      aggregate(differences),
      remark(
        `Each side is one value, so a change beyond ${+(100 * index.threshold).toFixed(2)}% may still be noise. To compare two platforms, give each side its own.`,
      ),
      rows.length > 0 && table("differences", titles, rows),
      more,
    ],
    csv: async () => differencesCsv(differences, base, head),
  };
}

// Any two runs, or two platforms, side by side.
"use strict";

/**
 * @typedef {object} Difference
 * @property {Result} name
 * @property {Result | undefined} base
 * @property {Result | undefined} head
 * @property {Measurement | undefined} before
 * @property {Measurement | undefined} after
 * @property {number | null} change head / base - 1
 * @property {number | null} loss the logarithm of how many times worse the head is; null if that cannot be said
 * @property {string} verdict for its sign and colour
 * @property {string} word
 * @property {string} note
 */

/**
 * @param {Result | undefined} base
 * @param {Result | undefined} head
 * @param {boolean} acrossPlatforms
 * @param {number} threshold
 * @returns {Difference}
 */
function differenceOf(base, head, acrossPlatforms, threshold) {
  const after = head?.measurements[0];
  const before = base?.measurements.find((each) => !after || each.metric === after.metric);
  const name = /** @type {Result} */ (head ?? base);
  const told = (/** @type {string} */ verdict, /** @type {string} */ word, note = "") => ({
    name,
    base,
    head,
    before,
    after,
    change: null,
    loss: null,
    verdict,
    word,
    note,
  });
  if (!head) return told("removed", "only in base");
  if (!after) return told(head.status === "skipped" ? "skipped" : "broken", head.status, head.reason);
  if (!before)
    return told(
      "new",
      "only in head",
      base && base.status !== "ok" ? `in the base, ${base.status}: ${base.reason}` : "",
    );
  const from = valueLike(before, after);
  if (from === null) return told("incomparable", "other unit");
  if (before.revision !== after.revision) return told("incomparable", "other revision");
  if (!acrossPlatforms && before.device && after.device && before.device !== after.device)
    return told("incomparable", "other device", `${before.device}, then ${after.device}`);
  const ratio = after.value === from ? 1 : after.value / from;
  const change = Number.isFinite(ratio) ? ratio - 1 : null;
  if (!after.better || from <= 0 || after.value <= 0 || change === null)
    return { ...(ratio === 1 ? told("same", "equal") : told("inconclusive", "changed")), change };
  const loss = (after.better === "lower" ? 1 : -1) * Math.log(ratio);
  const beyond = Math.abs(change) > threshold + 1e-9;
  return {
    ...(!beyond ? told("same", "close") : loss > 0 ? told("slower", "worse") : told("faster", "better")),
    change,
    loss,
  };
}

/**
 * Only what both sides measured counts, so that a row's absence can never read as a gain.
 * @param {Difference[]} differences
 */
function aggregate(differences) {
  const losses = differences.flatMap(({ loss }) => (loss === null ? [] : [loss]));
  const left = groupsOf(
    differences.filter(({ loss }) => loss === null),
    ({ word }) => word,
  );
  const mean = losses.reduce((sum, loss) => sum + loss, 0) / losses.length;
  const size = Math.exp(Math.abs(mean));
  const amount = size >= 2 ? `${size.toFixed(2)} times` : `${(100 * (size - 1)).toFixed(1)}%`;
  return el(
    "div",
    { id: "aggregate" },
    losses.length
      ? el(
          "p",
          {},
          "The head is ",
          el("b", {}, amount === "0.0%" ? "level" : `${amount} ${mean > 0 ? "worse" : "better"}`),
          `, by the geometric mean of the ${counted(losses.length, "series")} that both have.`,
        )
      : el("p", {}, "They have no measurement in common."),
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
function runChoice(run) {
  const kind = run.event?.startsWith("pull_request")
    ? "pull request"
    : run.trial
      ? run.discarded
        ? `discarded: ${run.discarded}`
        : "trial"
      : run.partial && "partial";
  return [
    timeText(run).slice(0, 16),
    run.id,
    run.suites,
    run.platforms,
    run.branch,
    run.commit?.slice(0, 7),
    run.dirty && "edited",
    kind,
  ]
    .filter(Boolean)
    .join(" · ");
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

/**
 * The last whole run of the same suites and platforms, or else the nearest thing to it.
 * @param {Run[]} runs
 * @param {number} head
 */
function usualBase(runs, head) {
  const earlier = runs.slice(head + 1);
  const whole = earlier.filter((run) => !run.trial && !run.partial);
  const alike = whole.filter((run) => run.suites === runs[head].suites);
  const twin = alike.find((run) => run.platforms === runs[head].platforms);
  return runs.indexOf(twin ?? alike[0] ?? whole[0] ?? earlier[0] ?? runs[head]);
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
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function compare(index) {
  /** @type {Run[]} */
  const runs = await load("runs");
  const head = await sideOf("head", runs, index.sources[0]?.[0] ?? 0);
  const base = await sideOf("base", runs, usualBase(runs, head.number));
  const only = base.platform || head.platform;
  const across = Boolean(base.sole && head.sole && base.sole !== head.sole);
  const matches = searchTest();
  const [before, after] = [base, head].map(({ results, sole }) => {
    const place = across ? sole : only;
    const isThere = (/** @type {Result} */ each) =>
      !place || [each.platform, placeText(each)].includes(place);
    return byPairingKey(
      results.filter((each) => isThere(each) && matches(searchText(each))),
      across,
    );
  });
  const sideLine = (/** @type {typeof base} */ side) => [
    across && [el("b", {}, side.sole), " in "],
    runLine(index, side.run),
  ];
  const differences = [...new Set([...after.keys(), ...before.keys()])].map((key) =>
    differenceOf(before.get(key), after.get(key), across, index.threshold),
  );
  differences.sort(
    (a, b) => rankOf(a.verdict) - rankOf(b.verdict) || Math.abs(b.loss ?? 0) - Math.abs(a.loss ?? 0),
  );
  const [shown, more] = firstOf("rows", differences, 200);
  const text = (/** @type {Measurement | undefined} */ each) => each && valueText(each.value, each.unit);
  const rows = shown.map((each) => [
    badge(each.verdict, each.word),
    index.suites.length > 1 && each.name.suite,
    rowLink(each.name),
    across ? each.name.node : placeText(each.name),
    text(each.before),
    text(each.after),
    changeText(each.change),
    each.note,
  ]);
  // Both are named from the first change on, or the other would move with it.
  const pinned = { base: base.run.key, head: head.run.key };
  const menus = Object.entries({ Base: base, Head: head }).map(([title, side]) =>
    controls(
      menu(
        title.toLowerCase(),
        title,
        runs.map((run) => [run.key, runChoice(run)]),
        side.run.key,
        pinned,
      ),
      menu(
        `${title.toLowerCase()}-platform`,
        `${title}'s platform`,
        optionsOf(side.platforms, "All"),
        side.platform,
        pinned,
      ),
    ),
  );
  return {
    searchable: true,
    content: [
      el("h2", {}, "Compare"),
      menus,
      el("p", {}, "From ", sideLine(base), " to ", sideLine(head), "."),
      aggregate(differences),
      remark(
        `Each side is one value, so a change beyond ${+(100 * index.threshold).toFixed(2)}% may still be noise. To compare two platforms, give each side its own.`,
      ),
      rows.length > 0 &&
        table(
          "differences",
          ["Head is", "Suite", "Row", across ? "Node" : "Platform", ">Base", ">Head", ">Change", "Note"],
          rows,
        ),
      more,
    ],
    csv: async () => [
      [...NAME_TITLES, "metric", "base", "base_unit", "head", "head_unit", "change", "head_is", "note"],
      ...differences.map(({ name, before: from, after: to, change, word, note }) => [
        ...nameColumns(name),
        (to ?? from)?.metric,
        from?.value,
        from?.unit,
        to?.value,
        to?.unit,
        change,
        word,
        note,
      ]),
    ],
  };
}

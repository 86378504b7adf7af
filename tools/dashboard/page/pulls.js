// Pull requests, with the verdicts and intervals that their own gate gave.
"use strict";

/** @param {Run} run */
function conclusionBadge({ verdict }) {
  if (verdict === "pass") return el("span", { class: "badge good" }, "✓ pass");
  return verdict
    ? badge(verdict === "fail" ? "broken" : verdict, verdict)
    : badge("skipped", "no verdict kept");
}

/** @param {Run} run */
function pullTitle(run) {
  return [run.pullRequest && `#${run.pullRequest}`, run.branch].filter(Boolean).join(" ") || `Run ${run.id}`;
}

/** @param {Run} run */
function pullAddress(run) {
  return addressOf({ view: run.verdict ? "pull" : "compare", head: run.key });
}

/**
 * @param {Index} index
 * @param {Run[]} runs
 */
function pullList(index, runs) {
  const rows = runs.map((run) => [
    conclusionBadge(run),
    el("a", { href: pullAddress(run) }, pullTitle(run)),
    timeText(run),
    commitLink(index, run.commit),
    outsideLink(run.url, `run\u00a0${run.id}`),
  ]);
  return table("pulls", ["Gate", "Pull request", "Measured", "Commit", "Job"], rows);
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function pulls(index) {
  /** @type {Run[]} */
  const runs = await load("runs");
  const matches = searchTest();
  const newest = groupsOf(
    runs.filter((run) => run.verdict || run.pullRequest),
    (run) => [run.pullRequest ?? run.key, run.suites],
  )
    .map(([run]) => run)
    .filter((run) => matches(`${pullTitle(run)} ${run.verdict ?? ""} ${run.commit} ${run.id}`));
  const [shown, more] = firstOf("pulls", newest, 50);
  const nothing = index.pullCount ? "No pull request matches." : "None is stored. Give the gate keep: true.";
  return {
    searchable: true,
    content: [
      el("h2", {}, "Pull requests"),
      newest.length ? [pullList(index, shown), more] : remark(nothing),
    ],
  };
}

/**
 * @param {Index} index
 * @param {PullSeries[]} series
 * @param {Set<string>} keys of the rows that have a history
 */
function pullSeriesList(index, series, keys) {
  const rows = series.map((each) => {
    const name = nameOf(each.name);
    return [
      each.gated ? badge(each.verdict) : badge("skipped", `${each.verdict}, not gated`),
      index.suites.length > 1 && name.suite,
      rowLink({ ...name, key: keys.has(each.key) ? each.key : "" }),
      placeText(name),
      each.metric,
      valueText(each.base, each.unit),
      valueText(each.head, each.unit),
      changeText(each.change),
      intervalText(each),
      each.pairs > 0 && each.pairs,
      each.reason,
    ];
  });
  const numbers = [">+Base", ">+Head", ">Change", ">95% interval", ">+Pairs"];
  return table("verdicts", ["Verdict", "Suite", "Row", "Platform", "Metric", ...numbers, "Reason"], rows);
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function pull(index) {
  /** @type {Run[]} */
  const runs = await load("runs");
  const run = runs.find((each) => each.key === setting("head") && each.verdict);
  if (!run) throw new Error("This link is to a pull request's run that the store no longer has.");
  /** @type {[PullFile, Catalogue]} */
  const [file, catalogue] = await Promise.all([
    load(`runs/${runs.indexOf(run)}-verdicts`),
    load("catalogue"),
  ]);
  const metrics = [...new Set(file.series.map((each) => each.metric))].filter(Boolean);
  const metric = chosen("metric", ["", ...metrics]);
  const matches = searchTest();
  const series = file.series.filter(
    (each) =>
      (!metric || each.metric === metric) &&
      matches(`${searchText(nameOf(each.name))} ${each.metric} ${each.verdict} ${each.reason}`),
  );
  const [shown, more] = firstOf("rows", series, 200);
  const others = runs.filter(
    (each) => each !== run && run.pullRequest && each.pullRequest === run.pullRequest,
  );
  return {
    searchable: true,
    content: [
      el(
        "h2",
        {},
        run.pullRequest ? [pullLink(index, run.pullRequest), " ", run.branch] : pullTitle(run),
        " ",
        conclusionBadge(run),
      ),
      el(
        "p",
        {},
        "Measured in pairs",
        file.base && [" against ", commitLink(index, file.base)],
        ", in ",
        runLine(index, run),
        ". ",
        el(
          "a",
          { id: "compare", href: addressOf({ view: "compare", head: run.key }) },
          "Compare it with a night",
        ),
        ".",
      ),
      file.review.map((text) => el("p", { class: "notice" }, badge("suspect", "review"), " ", text)),
      file.notes.map((text) => el("p", { class: "notice" }, text)),
      controls(menu("metric", "Metric", optionsOf(metrics, "All"), metric)),
      series.length
        ? [pullSeriesList(index, shown, new Set(catalogue.rows.map(([key]) => key))), more]
        : remark("No row matches."),
      others.length > 0 && [el("h2", {}, "Its other runs"), pullList(index, others)],
    ],
    csv: async () => [
      [
        ...NAME_TITLES,
        "metric",
        "gated",
        "verdict",
        "base",
        "head",
        "unit",
        "change",
        "low",
        "high",
        "pairs",
        "reason",
      ],
      ...series.map(
        ({ name, metric: own, gated, verdict, base, head, unit, change, low, high, pairs, reason }) => [
          ...nameColumns(nameOf(name)),
          ...[own, String(gated), verdict, base, head, unit, change, low, high, pairs, reason],
        ],
      ),
    ],
  };
}

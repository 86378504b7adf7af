// The open incidents, any other problems, and then the latest verdict on every row in a grid by platforms.
"use strict";

const OVERDUE_DAYS = 3;

/** @param {Record<string, number>} counts */
function tallies(counts) {
  const shown = [...VERDICTS.keys()].filter(
    (verdict) => counts[verdict] || ["broken", "slower"].includes(verdict),
  );
  const link = (/** @type {string} */ verdict) => {
    const current = setting("verdict") === verdict;
    const count = counts[verdict] ?? 0;
    const attributes = {
      id: `tally-${verdict}`,
      href: addressWith({ verdict: current ? "" : verdict }),
      "aria-current": current && "true",
    };
    return el("a", attributes, el("b", {}, count.toLocaleString("en")), count ? badge(verdict) : verdict);
  };
  return el("div", { class: "tallies" }, shown.map(link));
}

/**
 * A night that never ran leaves no row to go red, so it is told by its age.
 * @param {Index} index
 */
function overdueNotices(index) {
  const newest = index.sources[0][1];
  const daysBetween = (/** @type {Run} */ run, /** @type {number} */ now) =>
    run.date ? Math.floor((now - run.date) / DAY) : 0;
  const notices = [];
  if (daysBetween(newest, Date.now()) >= OVERDUE_DAYS)
    notices.push(`The newest run is ${daysBetween(newest, Date.now())} days old.`);
  for (const [suite, platform, first, last] of index.places) {
    const run = index.sources[last][1];
    const place = [suite, platform].filter(Boolean).join(" on ") || "The unnamed suite";
    if (daysBetween(run, newest.date) >= OVERDUE_DAYS)
      notices.push(`${place} has not run ${first === last ? "" : "in full "}since ${dayText(run)}.`);
  }
  const [shown, more] = firstOf("overdue", notices, 4);
  return [shown.map((text) => el("p", { class: "notice" }, badge("suspect", "overdue"), " ", text)), more];
}

/** @param {Index} index */
function gateNotes(index) {
  const [shown, more] = firstOf("notes", index.notes, 3);
  return [shown.map((text) => el("p", { class: "notice" }, text)), more];
}

/** @param {Index} index */
function allClear({ counts }) {
  const aside = ["waived", "skipped"].flatMap((verdict) =>
    counts[verdict] ? `${counts[verdict]} ${verdict}` : [],
  );
  return remark(
    aside.length
      ? `No problems, apart from ${aside.join(" and ")}.`
      : "No problems: every expected row is there, and none is slower.",
  );
}

/**
 * Rows that broke for one reason share a line, so that one lost shard does not bury everything else.
 * @param {Index} index
 * @param {Cell[]} cells
 * @param {number} unloaded
 */
function problemList(index, cells, unloaded) {
  const problems = [...cells];
  problems.sort(
    (a, b) => rankOf(a.verdict) - rankOf(b.verdict) || Math.abs(b.change ?? 0) - Math.abs(a.change ?? 0),
  );
  const groups = groupsOf(problems, (cell) =>
    cell.change === null
      ? [cell.verdict, cell.suite, placeText(cell), cell.shard, cell.reason, cell.runNumber]
      : [cell.key, cell.metric],
  );
  const [shown, more] = firstOf("problems", groups, 10, unloaded);
  const rows = shown.map(([cell, ...others]) => {
    const names = (/** @type {Cell[]} */ some) => some.map((each) => el("div", {}, rowLink(each)));
    const folded =
      others.length > 2
        ? el("details", {}, el("summary", {}, `and ${others.length} more`), names(others))
        : names(others);
    return [
      badge(cell.verdict),
      index.suites.length > 1 && cell.suite,
      [names([cell]), folded],
      placeText(cell),
      notableMetric(cell.metric),
      changeText(cell.change),
      [
        cell.commitAfter ? cell.reason.replace(/; commits \S+?\.\.[^;]+/, "") : cell.reason,
        cell.incident && [" ", incidentLink(cell.incident)],
      ],
      commitLink(index, cell.commitAfter, cell.commitBefore),
      outsideLink(cell.run.url, cell.shard || `run\u00a0${cell.run.id}`),
    ];
  });
  return [
    rows.length > 0 &&
      table(
        "problems",
        ["Verdict", "Suite", "Row", "Platform", "Metric", ">Change", "Reason", "Commits", "Job"],
        rows,
      ),
    more,
  ];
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

/**
 * @param {Cell} cell
 * @param {boolean} namesMetric
 */
function gridCell(cell, namesMetric) {
  const status = cell.verdict === "broken" && /^[a-z-]+(?=:|$)/.exec(cell.reason)?.[0];
  const verdict = cell.verdict !== "same" && badge(cell.verdict, status || cell.verdict);
  const content = [
    el("span", { class: "value" }, cell.value === null ? verdict : valueText(cell.value, cell.unit)),
    el("span", { class: "change" }, changeText(cell.change)),
    sparkline(cell.spark),
    el(
      "span",
      {},
      cell.value !== null && verdict,
      namesMetric && [" ", el("span", { class: "quiet" }, cell.metric)],
    ),
  ];
  const href = cell.key ? addressOf({ view: "series", row: cell.key }) : undefined;
  return el(
    "a",
    { class: "cell", href, title: [cell.metric, cell.reason].filter(Boolean).join(": ") },
    content,
  );
}

/** @param {Cell[][]} lines each a row at one point, on its platforms */
function suiteGrid(lines) {
  const platforms = [...new Set(lines.flat().map((cell) => cell.platform))].sort(byName);
  const body = lines.map((line, at) => {
    const [{ row, params, node }] = line;
    const before = lines[at - 1]?.[0];
    const isBackward = row === `${before?.row}-bwd` && paramsText(params) === paramsText(before.params);
    const detail =
      !isBackward && el("span", { class: "quiet" }, [paramsText(params), node].filter(Boolean).join(" on "));
    const cells = platforms.map((platform) => {
      const own = line.filter((each) => each.platform === platform);
      return el(
        "td",
        { "data-title": platform },
        own.length > 0 &&
          el(
            "div",
            {},
            own.map((cell) => gridCell(cell, own.length > 1)),
          ),
      );
    });
    return el("tr", { class: isBackward && "backward" }, el("th", { scope: "row" }, row, " ", detail), cells);
  });
  const head = el(
    "tr",
    {},
    ["Row", ...platforms].map((title) => el("th", { scope: "col" }, title || "Latest")),
  );
  return [
    el("h2", {}, lines[0][0].suite || "All rows"),
    el(
      "div",
      { class: "frame fitted" },
      el("table", { class: "grid" }, el("thead", {}, head), el("tbody", {}, body)),
    ),
  ];
}

/**
 * @param {Cell[]} cells
 * @param {number} unloaded
 */
function grids(cells, unloaded) {
  const families = groupsOf(cells, (cell) => [
    cell.suite,
    cell.row.replace(/-bwd$/, ""),
    cell.params,
    cell.node,
  ]);
  const [shown, more] = firstOf("rows", families, 200, unloaded);
  const suites = groupsOf(shown.flat(), (cell) => cell.suite);
  return [
    suites.map((suite) => suiteGrid(groupsOf(suite, (cell) => [cell.row, cell.params, cell.node]))),
    more,
  ];
}

/**
 * Rows that have a history, and that no latest run expects.
 * @param {Index} index
 */
async function earlierRows(index) {
  if (!setting("earlier"))
    return el(
      "p",
      {},
      el("a", { id: "earlier", href: addressWith({ earlier: "1" }) }, "Rows that only earlier runs had"),
    );
  /** @type {[Catalogue, Cell[]]} */
  const [catalogue, cells] = await Promise.all([load("catalogue"), loadCells(index)]);
  const current = new Set(cells.map((cell) => cell.key));
  const matches = searchTest();
  const names = catalogue.rows.map(([key, name]) => ({ key, ...nameOf(name) }));
  const [shown, more] = firstOf(
    "earlier",
    names.filter((name) => name.key && !current.has(name.key) && matches(searchText(name))),
    100,
  );
  const rows = shown.map((name) => [name.suite, rowLink(name), placeText(name)]);
  return [
    el("h2", {}, "Rows that only earlier runs had"),
    rows.length ? table("earlier-rows", ["Suite", "Row", "Platform"], rows) : remark("There are none."),
    more,
  ];
}

/**
 * The index has only the first few, and only the first rows of each.
 * @param {Index} index
 * @param {boolean} narrowed
 * @returns {Promise<Child>}
 */
async function openIncidents(index, narrowed) {
  /** @type {Story[] | false} */
  const all = Boolean(narrowed || setting("incidents")) && (await load("incidents"));
  const stories = all ? all.filter((story) => story.open).flatMap(narrowStory) : index.stories;
  const [shown, more] = firstOf("incidents", stories, 10, all ? 0 : index.openStoryCount - stories.length);
  return stories.length > 0 && [el("h2", {}, "Open incidents"), storyList(index, shown), more];
}

/**
 * Whether the line of an open incident tells of it.
 * @param {Cell} cell
 */
function isInIncident(cell) {
  return Boolean(cell.incident) && ["slower", "broken"].includes(cell.verdict);
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function overview(index) {
  const narrowed = ["q", "suite", "platform", "verdict"].some(setting);
  const whole = narrowed || setting("rows") || setting("problems");
  const all = await loadCells(index, whole ? index.pageCount : 1);
  const matches = searchTest();
  const isInScope = (/** @type {Cell} */ cell) =>
    isChosen({ ...cell, verdict: undefined }) &&
    matches(`${searchText(cell)} ${cell.metric} ${cell.verdict} ${cell.reason} ${cell.shard}`);
  const isWanted = (/** @type {Cell} */ cell) => isInScope(cell) && isChosen(cell);
  const cells = all.filter(isWanted);
  const byVerdict = groupsOf(all.filter(isInScope), (cell) => cell.verdict);
  const counts = narrowed
    ? Object.fromEntries(byVerdict.map((group) => [group[0].verdict, group.length]))
    : index.counts;
  const unloaded = (/** @type {(verdict: string) => boolean} */ test) =>
    Object.entries(index.counts).reduce((sum, [verdict, count]) => sum + (test(verdict) ? count : 0), 0) -
    all.filter((cell) => test(cell.verdict)).length;
  const isProblem = (/** @type {string} */ verdict) => styleOf(verdict).problem;
  const problems = cells.filter((cell) => isProblem(cell.verdict) && !isInIncident(cell));
  const unloadedProblems = unloaded((verdict) => isProblem(verdict) && verdict !== "slower");
  const stories = await openIncidents(index, narrowed);
  return {
    searchable: true,
    content: [
      el("p", {}, "Latest: ", runLine(index, index.sources[0][1]), "."),
      overdueNotices(index),
      stories,
      (problems.length > 0 || unloadedProblems > 0) && [
        el("h2", {}, stories ? "Other problems" : "Problems"),
        problemList(index, problems, unloadedProblems),
      ],
      !narrowed && !stories && !problems.length && allClear(index),
      gateNotes(index),
      tallies(counts),
      controls(
        menu("suite", "Suite", optionsOf([...index.suites].sort(byName), "All")),
        menu("platform", "Platform", optionsOf([...index.platforms].sort(byName), "All")),
      ),
      remark("A change is from the row's own recent level."),
      cells.length
        ? grids(
            cells,
            unloaded(() => true),
          )
        : remark("No row matches. ", el("a", { href: "#" }, "Show all")),
      await earlierRows(index),
    ],
    csv: async () => [
      [...NAME_TITLES, "metric", "value", "unit", "change", "verdict", "reason", "run"],
      ...(await loadCells(index))
        .filter(isWanted)
        .map((cell) => [
          ...nameColumns(cell),
          cell.metric,
          cell.value,
          cell.unit,
          cell.change,
          cell.verdict,
          cell.reason,
          cell.run.id,
        ]),
    ],
  };
}

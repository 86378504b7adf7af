// All incidents, and the page of one: what it hit, what was measured, and what to do about it.
"use strict";

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function incidents(index) {
  /** @type {Story[]} */
  const all = await load("incidents");
  const stories = all.flatMap(narrowStory);
  const [shown, more] = firstOf("incidents", stories, 50);
  return {
    searchable: true,
    content: [
      el("h2", {}, "Incidents"),
      stories.length
        ? [remark("Open ones come first, and then the newest."), storyList(index, shown), more]
        : remark(all.length ? "No incident matches." : "There has been none."),
    ],
    csv: async () => storiesCsv(stories),
  };
}

/** @param {Story[]} stories */
function storiesCsv(stories) {
  return [
    [
      ...NAME_TITLES,
      "metric",
      "verdict",
      "change",
      "state",
      "since",
      "commit_before",
      "commit_after",
      "cause",
    ],
    ...stories.flatMap((story) =>
      story.rows.map(({ name, metric, change }) => [
        ...nameColumns(nameOf(name)),
        ...[metric, story.verdict, change, story.state, story.since.id, story.good, story.bad],
        storyCause(story),
      ]),
    ),
  ];
}

/**
 * @param {string} title
 * @param {Child} content
 * @returns {Child}
 */
function section(title, content) {
  return content && [el("h2", {}, title), content];
}

/**
 * @param {Index} index
 * @param {Story} story
 * @param {StoryFile} file
 */
function storyFacts(index, story, { culprit, lastGood, issue: [issue, issueUrl] }) {
  const commits = commitLink(index, story.bad, story.good);
  const unlisted = culprit ? culprit.fileCount - culprit.files.length : 0;
  /** @type {[string, Child][]} */
  const facts = [
    ["State", story.state],
    ["Since", runLine(index, story.since)],
    ["Last good", lastGood && runLine(index, lastGood)],
    culprit ? ["Culprit", [commits, " ", story.subject]] : ["Commits", commits],
    [
      "Why several",
      story.traced &&
        story.good &&
        "The commits before the last could not be measured, so it may be any of them.",
    ],
    ["Cause", culprit ? story.reason : storyCause(story)],
    ["Author", culprit && [culprit.author, culprit.handle && ` (@${culprit.handle})`]],
    ["Pull request", culprit?.pullRequest ? pullLink(index, culprit.pullRequest) : ""],
    [
      "Files",
      culprit?.files.length ? [culprit.files.join(", "), unlisted > 0 && ` and ${unlisted} more`] : "",
    ],
    ["Issue", issue ? outsideLink(issueUrl, `#${issue}`) : ""],
  ];
  return el(
    "dl",
    { id: "facts", class: "card" },
    facts.map(([title, content]) => content && [el("dt", {}, title), el("dd", {}, content)]),
  );
}

/**
 * @param {Story} story
 * @param {StoryFile} file
 * @param {number} current the row whose evidence is shown
 */
function casualtyList(story, file, current) {
  const [shown, more] = firstOf("rows", story.rows, 20);
  const rows = shown.map(({ id, key, name, metric, change }, at) => {
    const { state, before, after, unit, paired, reason } = file.evidence[at];
    const evidenceLink = el("a", { id: `evidence-${id}`, href: addressWith({ id }) }, "Show");
    return [
      rowLink({ ...nameOf(name), key }),
      placeText(nameOf(name)),
      metric,
      before !== null && `${valueText(before, unit)} → ${valueText(after, unit)}`,
      changeText(change),
      intervalText(paired),
      paired.pairs > 0 && paired.pairs,
      state,
      story.verdict === "broken" && reason,
      story.rowCount > 1 && (at === current ? "Below" : evidenceLink),
    ];
  });
  const titles = ["Row", "Platform", "Metric", ">Level", ">Change", ">95% interval", ">+Pairs", "State"];
  return [table("casualties", [...titles, "Reason", "Evidence"], rows), more];
}

/**
 * @param {Index} index
 * @param {Evidence} evidence
 * @returns {Child}
 */
function bisection(index, { ruling, search, steps, unfit }) {
  const rows = steps.map(([base, head, isTest, paired]) => [
    isTest ? "Is it slower?" : "Narrowing",
    commitLink(index, base),
    commitLink(index, head),
    changeText(paired.change),
    intervalText(paired),
    paired.pairs,
  ]);
  const summary = [ruling, search].filter(Boolean).join("; ") || "No pairs have been measured for it";
  return [
    el("p", {}, sentence(summary)),
    rows.length > 0 &&
      table("steps", ["Step", "+Base", "+Head", ">Change", ">95% interval", ">+Pairs"], rows),
    unfit.map(([commit, reason]) => remark(commitLink(index, commit), ` could not be measured: ${reason}`)),
  ];
}

/** @param {Evidence} evidence */
function kernelList({ kernels }) {
  const rows = kernels.map(([name, base, head]) => [
    name,
    valueText(base, "us"),
    valueText(head, "us"),
    base ? changeText(head / base - 1) : "new",
  ]);
  return rows.length > 0 && table("kernels", ["Kernel", ">+Before", ">+After", ">Change"], rows);
}

/** @param {StoryFile} file */
function versionList({ versions }) {
  const rows = versions.map(([platform, name, before, after]) => [
    platform,
    name,
    before || "unknown",
    before && after && before !== after ? [after, " ", badge("shifted", "changed")] : after || "unknown",
  ]);
  return rows.length > 0 && table("versions", ["Platform", "Of", "+Last good", "+Since"], rows);
}

/**
 * @param {string} id
 * @param {string} introduction
 * @param {string} text
 * @returns {Child}
 */
function commandBlock(id, introduction, text) {
  return text && [remark(introduction), el("pre", { id, tabindex: "0" }, text)];
}

/**
 * With no culprit yet, the command that looks for one. Commits come from the store, and go into a shell.
 * @param {Story} story
 */
function bisectCommand({ good, bad, verdict }) {
  const arePlain = [good, bad].every((commit) => /^\w+$/.test(commit));
  return arePlain && good !== bad && verdict !== "shifted"
    ? `kernlap bisect --good ${good} --bad ${bad}`
    : "";
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function incident(index) {
  /** @type {Story[]} */
  const stories = await load("incidents");
  const id = setting("id");
  const candidates = stories.filter((each) => each.rows.some((row) => row.id === id));
  const story = candidates.find((each) => each.bad === setting("culprit")) ?? candidates[0];
  if (!story) throw new Error("This link is to an incident that the store no longer has.");
  /** @type {StoryFile} */
  const file = await load(`incidents/${stories.indexOf(story)}`);
  const current = story.rows.findIndex((row) => row.id === id);
  const { key, name, metric } = story.rows[current];
  const label = [nameOf(name).row, paramsText(nameOf(name).params)].join(" ").trim();
  const siblings = candidates.filter((each) => each !== story);
  const broad = file.waiversAreBroad ? " There were too many rows to name, so it covers whole suites." : "";
  return {
    content: [
      el("h2", {}, badge(story.verdict), " ", storyTitle(story), " ", changeText(story.rows[0].change)),
      storyFacts(index, story, file),
      section("Rows", casualtyList(story, file, current)),
      key && (await rowChartCard(index, key, metric, story.since)),
      section(`Pairs and bisection of ${label}`, bisection(index, file.evidence[current])),
      section("Changed kernels", kernelList(file.evidence[current])),
      section("Versions", versionList(file)),
      section("Other culprits of the same slowdown", siblings.length > 0 && storyList(index, siblings)),
      section(
        "Reproduce it",
        commandBlock(
          "reproduce",
          "In a checkout of the project:",
          file.culprit?.reproduce || bisectCommand(story),
        ),
      ),
      section("Accept it", commandBlock("waiver", `Add this to the waivers file.${broad}`, file.waivers)),
    ],
    csv: async () => storiesCsv([story]),
  };
}

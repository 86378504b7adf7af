// Lists of incidents. A story is a culprit with all that it hit, or else the incidents that began together.
"use strict";

/** @param {Story} story */
function storyAddress(story) {
  return addressOf({ view: "incident", id: story.rows[0].id, culprit: story.traced ? story.bad : "" });
}

/**
 * @param {string} id
 * @returns {Child}
 */
function incidentLink(id) {
  return id && el("a", { href: addressOf({ view: "incident", id }) }, "Incident");
}

/** @param {Story} story */
function storyTitle(story) {
  const name = nameOf(story.rows[0].name);
  const place = placeText(name) && `on ${placeText(name)}`;
  const others = story.rowCount > 1 && `and ${(story.rowCount - 1).toLocaleString("en")} more`;
  return [name.row, paramsText(name.params), notableMetric(story.rows[0].metric), place, others]
    .filter(Boolean)
    .join(" ");
}

/** @param {Story} story */
function storyCause(story) {
  if (story.verdict === "shifted") return `The machine's, and no commit's. ${story.reason}`;
  if (story.traced) return `${story.good ? "One of these, the last" : "Culprit"}: ${story.subject}`;
  return story.reason || (story.gradual ? "A drift" : "");
}

/**
 * The story with only those of its rows that the search and the filters ask for.
 * @param {Story} story
 * @returns {Story[]}
 */
function narrowStory(story) {
  const matches = searchTest();
  const shared = `${story.verdict} ${story.state} ${storyCause(story)} ${story.bad} ${story.since.id}`;
  const rows = story.rows.filter((row) => {
    const name = nameOf(row.name);
    return (
      isChosen({ ...name, verdict: story.verdict }) && matches(`${searchText(name)} ${row.job} ${shared}`)
    );
  });
  return rows.length ? [{ ...story, rows, rowCount: rows.length }] : [];
}

/**
 * @param {Index} index
 * @param {Story[]} stories
 */
function storyList(index, stories) {
  const rows = stories.map((story) => [
    badge(story.verdict),
    el("a", { href: storyAddress(story) }, storyTitle(story)),
    changeText(story.rows[0].change),
    !story.open && story.state,
    el("span", { class: "unbroken" }, dayText(story.since)),
    commitLink(index, story.bad, story.good),
    storyCause(story),
    outsideLink(story.since.url, story.rows[0].job || `run\u00a0${story.since.id}`),
  ]);
  return table(
    "incidents",
    ["Verdict", "Rows", ">Change", "State", "Since", "Commits", "Cause", "Job"],
    rows,
  );
}

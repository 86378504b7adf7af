// The planner's forecast for each unit and shard, and each shard's past, so that a timeout is seen coming.
"use strict";

/** From the most urgent, each with the verdict that lends it a sign and a colour. */
const OUTLOOKS = new Map([
  ["timed out", "broken"],
  ["cut short", "broken"],
  ["over", "slower"],
  ["tight", "slower"],
  ["growing", "suspect"],
  ["fits", "same"],
  ["not forecast", "skipped"],
]);

/** @typedef {{run: Run, seconds: number | null, limit: number | null, stopped: string, timeouts: string}} Job */
/** @typedef {{word: string, forecast?: Forecast}} Urgency */

/** @param {string} word */
function outlookBadge(word) {
  return badge(OUTLOOKS.get(word) ?? "same", word);
}

/**
 * @param {Urgency} a
 * @param {Urgency} b
 */
function byUrgency(a, b) {
  const rank = (/** @type {Urgency} */ { word }) => [...OUTLOOKS.keys()].indexOf(word);
  const runsLeft = (/** @type {Urgency} */ { forecast }) => forecast?.runsLeft ?? Number.MAX_SAFE_INTEGER;
  const share = (/** @type {Urgency} */ { forecast }) => (forecast ? forecast.seconds / forecast.limit : 0);
  return rank(a) - rank(b) || runsLeft(a) - runsLeft(b) || share(b) - share(a);
}

/** @param {Forecast} forecast */
function usageText({ seconds, limit }) {
  return `${durationText(seconds)} of ${durationText(limit)} (${Math.round((100 * seconds) / limit)}%)`;
}

/** @param {Forecast} forecast */
function growthText({ runsLeft, seconds, limit }) {
  return runsLeft && seconds < limit
    ? `At its recent growth it reaches the limit in about ${counted(runsLeft, "run")}.`
    : "";
}

/**
 * @param {StoredShard} stored
 * @param {Run[]} runs
 */
function shardOutlook([shard, entries], runs) {
  /** @type {Job[]} */
  const all = entries
    .map(([number, seconds, limit, stopped, timeouts]) => ({
      run: runs[number],
      seconds,
      limit,
      stopped,
      timeouts,
    }))
    .reverse();
  // A dispatch of a few units says nothing of the whole shard's time.
  const jobs = all.some((job) => !job.run.partial) ? all.filter((job) => !job.run.partial) : all;
  const units = (shard.units ?? []).map((unit) => ({
    word: unit.timedOut ? "timed out" : unit.outlook,
    forecast: unit,
    shard: shard.name,
  }));
  const own = jobs[jobs.length - 1].stopped ? "cut short" : (shard.forecast?.outlook ?? "not forecast");
  const [urgency] = [{ word: own, forecast: shard.forecast }, ...units].sort(byUrgency);
  return { ...shard, jobs, units: units.sort(byUrgency), urgency };
}

/** @param {ReturnType<typeof shardOutlook>["units"]} units */
function unitList(units) {
  const [shown, more] = firstOf("units", units, 10);
  const rows = shown.map(({ word, forecast, shard }) => [
    outlookBadge(word),
    forecast.label,
    shard,
    usageText(forecast),
    forecast.byTimeout ? "its timeout" : "a shard's time",
    growthText(forecast),
  ]);
  return [table("units", ["Outlook", "Unit", "Shard", ">+Needs", "+Limit", "Forecast"], rows), more];
}

/**
 * @param {Index} index
 * @param {ReturnType<typeof shardOutlook>} shard
 */
function shardCard(index, { name, suites, jobs, forecast, longest, units, urgency }) {
  const newest = jobs[jobs.length - 1];
  // The ticks should fall on whole minutes or hours.
  const scale = [3600, 60].find((seconds) => (forecast?.limit ?? newest.limit ?? 0) > 2 * seconds) ?? 1;
  const scaled = (/** @type {number | null} */ seconds) => (seconds === null ? null : seconds / scale);
  const trouble = (/** @type {Job} */ job) => [job.stopped, job.timeouts].filter(Boolean).join("; ");
  const named = units[0]?.forecast ?? longest;
  return el(
    "section",
    { class: "card" },
    el("h3", {}, name, " ", el("span", { class: "quiet" }, suites), " ", outlookBadge(urgency.word)),
    forecast && el("p", {}, `It needs ${usageText(forecast)}. `, growthText(forecast)),
    named &&
      el(
        "p",
        {},
        units.length ? "Unit " : "Its longest unit, ",
        el("b", {}, named.label),
        `${units.length ? "" : ","} needs ${usageText(named)}.`,
      ),
    chart({
      id: `${name} ${suites}`,
      label: `Duration of ${name}`,
      xLabels: runLabels(jobs.map((job) => job.run)),
      xKeys: jobs.map((job) => job.run.key),
      yText: (value) => durationText(value * scale),
      lines: [
        { label: "duration", values: jobs.map((job) => scaled(job.seconds)), colour: "line-0" },
        {
          label: "limit",
          values: jobs.map((job) => scaled(job.limit)),
          colour: "bad",
          dash: [6, 4],
          plain: true,
        },
      ],
      marks: jobs.flatMap((job, at) =>
        trouble(job) ? [{ at, value: scaled(job.seconds), sign: "✕", colour: "bad" }] : [],
      ),
      fromZero: true,
      describe: (at) => {
        const { run, seconds } = jobs[at];
        const time = seconds === null ? "No time" : durationText(seconds);
        return [
          el("b", {}, time),
          " in ",
          runLine(index, run),
          trouble(jobs[at]) && `: ${trouble(jobs[at])}`,
        ];
      },
    }),
  );
}

/**
 * @param {Index} index
 * @returns {Promise<View>}
 */
async function capacity(index) {
  /** @type {[StoredShard[], Run[]]} */
  const [stored, runs] = await Promise.all([load("capacity"), load("runs")]);
  if (!stored.length)
    return {
      content: [
        el("h2", {}, "Capacity"),
        remark("No shard has been timed. Imported history has no durations; runs of run-shard do."),
      ],
    };
  const matches = searchTest();
  const shards = stored
    .filter(([shard]) => setting("retired") || shard.current)
    .map((each) => shardOutlook(each, runs))
    .filter(({ name, suites, units, longest }) =>
      matches([name, suites, longest?.label, ...units.map((unit) => unit.forecast.label)].join(" ")),
    )
    .sort((a, b) => byUrgency(a.urgency, b.urgency));
  const units = shards.flatMap((shard) => shard.units).sort(byUrgency);
  const [shown, more] = firstOf("shards", shards, 12);
  return {
    searchable: true,
    content: [
      el("h2", {}, "Capacity"),
      remark("What each needs is the planner's estimate for the next run. The most urgent come first."),
      units.length > 0 && unitList(units),
      stored.some(([shard]) => !shard.current) &&
        controls(
          menu("retired", "Shards", [
            ["", "Those of the latest runs"],
            ["too", "Earlier ones too"],
          ]),
        ),
      remark(
        "The dashed line is a shard's limit: the job's, less its reserve. ✕ marks a timeout or a job cut short.",
      ),
      el(
        "div",
        { class: "cards" },
        shown.map((shard) => shardCard(index, shard)),
      ),
      shards.length ? more : remark("No shard matches."),
    ],
    csv: async () => [
      ["shard", "suites", "run", "date", "seconds", "limit_seconds", "stopped", "timeouts"],
      ...shards.flatMap(({ name, suites, jobs }) =>
        jobs.map(({ run, seconds, limit, stopped, timeouts }) => [
          ...[name, suites, run.id, timeText(run)],
          ...[seconds, limit, stopped, timeouts],
        ]),
      ),
    ],
  };
}

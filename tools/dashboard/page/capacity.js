// Each shard's duration against its limit, so that a timeout is seen coming.
"use strict";

const TIGHT_SHARE = 0.8;
const TREND_RUNS = 10;
const HORIZON_RUNS = 60;

/** @typedef {{run: Run, seconds: number | null, limit: number | null, stopped: string}} Job */

/**
 * By the median slope between recent runs, and only if four in five of those rise.
 * @param {number[]} durations oldest first
 * @param {number} limit
 */
function runsUntilLimit(durations, limit) {
  const recent = durations.slice(-TREND_RUNS);
  const slopes = recent.flatMap((from, at) =>
    recent.slice(at + 1).map((to, steps) => (to - from) / (steps + 1)),
  );
  slopes.sort((a, b) => a - b);
  if (recent.length < 4 || slopes[Math.floor(slopes.length / 5)] <= 0) return Infinity;
  return Math.max(Math.ceil((limit - recent[recent.length - 1]) / slopes[Math.floor(slopes.length / 2)]), 1);
}

/**
 * @param {StoredShard} stored
 * @param {Run[]} runs
 */
function shardOutlook([name, suites, entries], runs) {
  /** @type {Job[]} */
  const all = entries
    .map(([number, seconds, limit, stopped]) => ({ run: runs[number], seconds, limit, stopped }))
    .reverse();
  // A dispatch of a few units says nothing of the whole shard's time.
  const jobs = all.some((job) => !job.run.partial) ? all.filter((job) => !job.run.partial) : all;
  const timed = jobs.findLast((job) => job.seconds !== null);
  const { stopped } = jobs[jobs.length - 1];
  const share = timed?.limit ? Number(timed.seconds) / timed.limit : 0;
  const left = runsUntilLimit(
    jobs.flatMap(({ seconds }) => seconds ?? []),
    timed?.limit ?? Infinity,
  );
  const forecast =
    left <= HORIZON_RUNS ? `At its recent growth it reaches the limit in about ${counted(left, "run")}.` : "";
  const [verdict, word] = stopped
    ? ["broken", "cut short"]
    : share > TIGHT_SHARE
      ? ["slower", "tight"]
      : forecast
        ? ["suspect", "growing"]
        : ["same", "fits"];
  return { name, suites, jobs, timed, share, verdict, word, note: stopped || forecast };
}

/**
 * @param {Index} index
 * @param {ReturnType<typeof shardOutlook>} shard
 */
function shardCard(index, { name, suites, jobs, timed, share, verdict, word, note }) {
  const hours = (timed?.limit ?? 0) > 7200 ? 3600 : 60;
  const scaled = (/** @type {number | null} */ seconds) => (seconds === null ? null : seconds / hours);
  const lines = [
    { label: "duration", values: jobs.map((job) => scaled(job.seconds)), colour: "line-0" },
    {
      label: "limit",
      values: jobs.map((job) => scaled(job.limit)),
      colour: "bad",
      dash: [6, 4],
      plain: true,
    },
  ];
  const usage =
    timed &&
    `${durationText(Number(timed.seconds))} of ${durationText(Number(timed.limit))} (${Math.round(100 * share)}%)`;
  return el(
    "section",
    { class: "card" },
    el("h3", {}, name, " ", el("span", { class: "quiet" }, suites), " ", badge(verdict, word)),
    el("p", {}, usage, usage && note && ". ", note),
    chart({
      label: `Duration of ${name}`,
      xLabels: jobs.map((job) => dayText(job.run)),
      yText: (value) => durationText(value * hours),
      lines,
      marks: jobs.flatMap((job, at) => (job.stopped ? [{ at, sign: "✕", colour: "bad" }] : [])),
      fromZero: true,
      describe: (at) => {
        const { run, seconds, stopped } = jobs[at];
        return [
          el("b", {}, seconds === null ? "No time" : durationText(seconds)),
          " in ",
          runLine(index, run),
          stopped && `: ${stopped}`,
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
  const current = new Set(index.sources.map(([number]) => number));
  const isRetired = (/** @type {StoredShard} */ [, , entries]) =>
    !entries.some(([number]) => current.has(number));
  const matches = searchTest();
  const shards = stored
    .filter((each) => (setting("retired") || !isRetired(each)) && matches(`${each[0]} ${each[1]}`))
    .map((each) => shardOutlook(each, runs));
  shards.sort((a, b) => rankOf(a.verdict) - rankOf(b.verdict) || b.share - a.share);
  const [shown, more] = firstOf("shards", shards, 12);
  return {
    searchable: true,
    content: [
      el("h2", {}, "Capacity"),
      stored.some(isRetired) &&
        controls(
          menu("retired", "Shards", [
            ["", "Those of the latest runs"],
            ["too", "Earlier ones too"],
          ]),
        ),
      remark("The fullest shards come first. The dashed line is the limit: the job's, less its reserve."),
      el(
        "div",
        { class: "cards" },
        shown.map((shard) => shardCard(index, shard)),
      ),
      shards.length ? more : remark("No shard matches."),
    ],
    csv: async () => [
      ["shard", "suites", "run", "date", "seconds", "limit_seconds", "stopped"],
      ...shards.flatMap(({ name, suites, jobs }) =>
        jobs.map(({ run, seconds, limit, stopped }) => [
          name,
          suites,
          run.id,
          timeText(run),
          seconds,
          limit,
          stopped,
        ]),
      ),
    ],
  };
}

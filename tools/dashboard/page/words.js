// Numbers, names and verdicts as a person reads them.
"use strict";

/** Worst first. Each has a sign and a word, so that none is told by colour alone. */
const VERDICTS = new Map([
  ["broken", { sign: "✕", tone: "bad", problem: true }],
  ["slower", { sign: "▼", tone: "bad", problem: true }],
  ["behind", { sign: "◀", tone: "bad", problem: true }],
  ["suspect", { sign: "?", tone: "doubt", problem: true }],
  ["shifted", { sign: "↕", tone: "doubt", problem: true }],
  ["inconclusive", { sign: "~", tone: "doubt", problem: true }],
  ["incomparable", { sign: "≠", tone: "doubt", problem: true }],
  ["removed", { sign: "−", tone: "doubt", problem: true }],
  ["waived", { sign: "✓", tone: "plain", problem: false }],
  ["faster", { sign: "▲", tone: "good", problem: false }],
  ["new", { sign: "+", tone: "plain", problem: false }],
  ["skipped", { sign: "○", tone: "plain", problem: false }],
  ["same", { sign: "=", tone: "plain", problem: false }],
]);

const DAY = 86400000;
const TIME_UNITS = ["ns", "us", "ms", "s"];
const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {string} verdict */
function rankOf(verdict) {
  return [...VERDICTS.keys()].indexOf(verdict);
}

/** @param {string} verdict */
function styleOf(verdict) {
  return VERDICTS.get(verdict) ?? { sign: "┆", tone: "plain", problem: false };
}

/**
 * @param {string} verdict
 * @param {string} word
 */
function badge(verdict, word = verdict) {
  const { sign, tone } = styleOf(verdict);
  return el("span", { class: `badge ${tone}` }, el("span", { "aria-hidden": "true" }, sign), " ", word);
}

/**
 * @param {number | null} value
 * @param {string} unit
 * @param {number} [largest] of the values that must be in one unit with it, as on an axis
 */
function valueText(value, unit, largest) {
  if (value === null) return "";
  let step = TIME_UNITS.indexOf(unit);
  let guide = largest ?? value;
  for (; step >= 0 && step < TIME_UNITS.length - 1 && guide >= 10000; guide /= 1000, value /= 1000)
    unit = TIME_UNITS[++step];
  for (; step > 0 && guide > 0 && guide < 0.1; guide *= 1000, value *= 1000) unit = TIME_UNITS[--step];
  const size = Math.abs(value);
  const digits =
    size && (size < 1e-4 || size >= 1e9)
      ? value.toExponential(2)
      : value.toLocaleString(
          "en",
          size >= 1000 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 4 },
        );
  return unit ? `${digits}\u00a0${unit}` : digits;
}

/** @param {number | null} change */
function changeText(change) {
  if (change === null || !Number.isFinite(change)) return "";
  const percent = Math.round(1000 * change) / 10;
  return `${percent < 0 ? "−" : "+"}${Math.abs(percent).toFixed(1)}%`;
}

/** @param {{low: number | null, high: number | null}} interval */
function intervalText({ low, high }) {
  return low === null || high === null ? "" : `[${changeText(low)}, ${changeText(high)}]`;
}

/** @param {string} clause */
function sentence(clause) {
  return `${clause[0].toUpperCase()}${clause.slice(1)}.`;
}

/**
 * A row is taken to be a time unless it says otherwise.
 * @param {string} metric
 */
function notableMetric(metric) {
  return metric === "time" ? "" : metric;
}

/** @param {number} seconds */
function durationText(seconds) {
  if (seconds < 59.5) return `${Number(seconds.toPrecision(2))}s`;
  const minutes = Math.round(seconds / 60);
  return minutes < 60
    ? `${minutes}m`
    : `${Math.floor(minutes / 60)}h${String(minutes % 60).padStart(2, "0")}m`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 || noun.endsWith("s") ? "" : "s"}`;
}

/** @param {Param[]} params */
function paramsText(params) {
  return params.map(([name, value]) => `${name}=${value}`).join(" ");
}

/** @param {RowName} name */
function placeText(name) {
  return [name.platform, name.node].filter(Boolean).join(" / ");
}

/** @param {RowName} name */
function searchText(name) {
  return `${name.suite} ${placeText(name)} ${name.row} ${paramsText(name.params)}`;
}

/** @param {Run} run */
function dayText(run) {
  return run.date ? new Date(run.date).toISOString().slice(0, 10) : run.id;
}

/** @param {Run} run */
function timeText(run) {
  return run.date ? `${new Date(run.date).toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
}

/**
 * @param {Index} index
 * @param {string} path
 */
function repositoryUrl({ repository }, path) {
  return repository && `${repository.replace(/(\.git)?\/*$/, "")}/${path}`;
}

/**
 * @param {Index} index
 * @param {number} number
 */
function pullLink(index, number) {
  return outsideLink(repositoryUrl(index, `pull/${number}`), `#${number}`);
}

/**
 * @param {Index} index
 * @param {string | undefined} commit
 * @param {string | undefined} [before] for the range that leads to it
 * @returns {Child}
 */
function commitLink(index, commit, before) {
  if (!commit) return "";
  const ends = before && before !== commit ? [before, commit] : [commit];
  const path = `${ends.length > 1 ? "compare" : "commit"}/${ends.map(encodeURIComponent).join("...")}`;
  return el(
    "code",
    {},
    outsideLink(repositoryUrl(index, path), ends.map((end) => end.slice(0, 7)).join("..")),
  );
}

/**
 * @param {Index} index
 * @param {Run} run
 * @returns {Child}
 */
function runLine(index, run) {
  const commit = run.commit && [", commit ", commitLink(index, run.commit), run.dirty ? " with edits" : ""];
  return [outsideLink(run.url, `run ${run.id}`), run.date ? `, ${timeText(run)}` : "", commit];
}

/**
 * @param {RowName & {key: string}} name
 * @returns {Child}
 */
function rowLink(name) {
  const title = name.key
    ? el("a", { href: addressOf({ view: "series", row: name.key }) }, name.row)
    : name.row;
  return [title, " ", el("span", { class: "quiet" }, paramsText(name.params))];
}

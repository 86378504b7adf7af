// A snapshot is the part of a job's folder that holds its measurements. run-shard has masked all of it.
const fs = require("node:fs");
const path = require("node:path");

const JOURNAL = "kernlap-journal.jsonl";
const ANSWERS = "kernlap-answers.json";

/**
 * It does not begin as the job's own artifact does, so that no pattern for those takes it too.
 * @param {string} artifact
 * @param {number} number
 * @returns {string}
 */
function snapshotName(artifact, number) {
  return `journal.${artifact}.${number}`;
}

/**
 * @param {string} name
 * @returns {{artifact: string, number: number} | null}
 */
function parseSnapshotName(name) {
  const match = /^journal\.([\w.-]+)\.(\d+)$/.exec(name);
  return match && { artifact: match[1], number: Number(match[2]) };
}

/**
 * The files with the rows that running units have written so far, which the journal gets only at a unit's end.
 * A job that spreads runs several at once.
 * @param {Buffer} journal
 * @returns {string[]}
 */
function linesOfRunningUnits(journal) {
  /** @type {Set<string>} */
  const running = new Set();
  for (let start = 0, end; (end = journal.indexOf("\n", start)) >= 0; start = end + 1) {
    try {
      /** @type {{event?: string, lines?: string}} */
      const { event, lines } = JSON.parse(journal.toString("utf8", start, end));
      if (lines && event === "start") running.add(lines);
      if (lines && event === "end") running.delete(lines);
    } catch {
      // The journal's readers pass over a damaged line too.
    }
  }
  return [...running].flatMap((lines) => [lines, `rescued-${lines}`]);
}

/**
 * Follows no link, and never looks among a unit's own files.
 * @param {string} root
 * @param {Set<string>} leftOut the names in `root` that are of earlier jobs
 * @param {string} [folder]
 * @returns {import("./zip.cjs").Entry[]}
 */
function takeSnapshot(root, leftOut, folder = "") {
  const entries = fs.readdirSync(path.join(root, folder), { withFileTypes: true });
  const files = new Set(entries.filter((entry) => entry.isFile()).map((entry) => entry.name));
  /** @type {(name: string) => import("./zip.cjs").Entry[]} */
  const read = (name) =>
    files.has(name)
      ? [{ name: path.join(folder, name), bytes: fs.readFileSync(path.join(root, folder, name)) }]
      : [];
  const journals = read(JOURNAL);
  const lines = journals.flatMap((journal) => linesOfRunningUnits(journal.bytes)).flatMap(read);
  const below = entries
    .filter((entry) => entry.isDirectory() && !entry.name.endsWith(".files"))
    .map((entry) => path.join(folder, entry.name))
    .filter((name) => !leftOut.has(name))
    .flatMap((name) => takeSnapshot(root, leftOut, name));
  return [...journals, ...lines, ...read(ANSWERS), ...below];
}

module.exports = { JOURNAL, ANSWERS, snapshotName, parseSnapshotName, takeSnapshot };

// What a step has of the runner: its variables, its log and its outputs.
const fs = require("node:fs");

/**
 * @param {string} name
 * @returns {string}
 */
function variable(name) {
  return process.env[name] ?? "";
}

/**
 * A server's words may be quoted in it, so it is kept to one line that holds no command.
 * @param {"warning" | "error"} level
 * @param {string} message
 * @returns {void}
 */
function annotate(level, message) {
  const text = message
    .replaceAll("%", "%25")
    .replace(/[\r\n]/g, " ")
    .replaceAll("##[", "## [");
  console.log(`::${level}::kernlap: ${text}`);
}

/**
 * fetch says only "fetch failed", and keeps the reason in its cause.
 * @param {unknown} error
 * @returns {string}
 */
function reasonOf(error) {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message}: ${reasonOf(error.cause)}` : error.message;
}

/**
 * @param {string} name
 * @param {string} value
 * @returns {void}
 */
function setOutput(name, value) {
  fs.appendFileSync(variable("GITHUB_OUTPUT"), `${name}=${value}\n`);
}

module.exports = { variable, annotate, reasonOf, setOutput };

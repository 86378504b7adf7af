// The step that measures. It runs the script `run`, and sends its journals meanwhile. It is in Node because the
// runner gives the artifact token to no other kind of step.
const { spawn } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const path = require("node:path");
const { Sender } = require("./sender.cjs");
const { ArtifactService } = require("./service.cjs");
const { annotate, reasonOf, setOutput, variable } = require("./step.cjs");

// What this step has only because it is github-script's. A user's own INPUT_SIZE stays.
const OWN_VARIABLE =
  /^(ACTIONS_(RUNTIME|RESULTS|CACHE|ID_TOKEN)_.*|INPUT_(SCRIPT|DEBUG|PREVIEWS|RETRIES|.*-.*)|NODE_USE_ENV_PROXY)$/;

/**
 * Linux shows the variables that a process started with to its user's other processes, as with `ps e`, whatever it
 * has unset since. So the token is written over where it lies.
 * @returns {void}
 */
function hideToken() {
  const ENVIRONMENT_START_FIELD = 47; // of those after the program's name
  const token = variable("ACTIONS_RUNTIME_TOKEN");
  if (!token) return;
  try {
    const status = fs.readFileSync("/proc/self/stat", "latin1");
    const start = Number(status.slice(status.lastIndexOf(")") + 2).split(" ")[ENVIRONMENT_START_FIELD]);
    const shown = fs.readFileSync("/proc/self/environ", "latin1");
    const memory = fs.openSync("/proc/self/mem", "r+");
    fs.writeSync(memory, shown.replaceAll(token, "*".repeat(token.length)), start, "latin1");
    fs.closeSync(memory);
  } catch {
    console.log("This system keeps the artifact token in sight of ps. No benchmark inherits it.");
  }
}

/** @returns {Sender | undefined} */
function startSending() {
  try {
    return new Sender(new ArtifactService(), {
      folder: variable("KERNLAP_OUT"),
      artifact: variable("KERNLAP_ARTIFACT"),
      days: Number(variable("KERNLAP_RETENTION_DAYS")),
      intervalMs: Number(variable("KERNLAP_SEND_EVERY")) * 60_000,
    });
  } catch (error) {
    annotate("warning", `the results will leave only when the job ends, as ${reasonOf(error)}`);
    return undefined;
  }
}

/** @returns {Promise<void>} */
module.exports = async function measure() {
  const sender = startSending();
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !OWN_VARIABLE.test(name)));
  hideToken();
  const shard = spawn(path.join(__dirname, "../run"), { env, stdio: "inherit" });
  // The runner signals this process alone, and kills it 10 s later. At a shutdown no later step runs.
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => {
      shard.kill(signal);
      sender?.send();
    });
  }
  const [status, signal] = await once(shard, "exit");
  if (signal) annotate("error", `run-shard was killed by ${signal}`);
  process.exitCode = status ?? 1;
  setOutput("is-sent", String((await sender?.finish()) ?? false));
};

// Prints the minutes at which a job of so many hours, whose journal is always changing, sends a snapshot.
const fs = require("node:fs");
const { Sender } = require("../../.github/scripts/journals/sender.cjs");

async function simulate(hours) {
  let now = 0;
  let timer;
  Date.now = () => now;
  globalThis.setTimeout = (wake, delay) => (timer = { wake, due: now + delay });
  const minutes = [];
  const service = {
    jobEnds: hours * 3600_000,
    upload: async () => minutes.push(now / 60_000),
    remove: async () => {},
  };
  new Sender(service, { folder: ".", artifact: "results", days: 1, intervalMs: 3 * 60_000 });
  while (timer.due > now && timer.due <= service.jobEnds) {
    now = timer.due;
    fs.appendFileSync("kernlap-journal.jsonl", "{}\n");
    await timer.wake();
  }
  console.log(JSON.stringify(minutes));
}

simulate(Number(process.argv[2]));

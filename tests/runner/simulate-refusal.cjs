// Prints the pauses, in seconds, of a client whose first call is refused with this Retry-After, and how it ended.
const pauses = [];
require("node:timers/promises").setTimeout = async (milliseconds) => pauses.push(milliseconds / 1000);
const { ArtifactService, retry } = require("../../.github/scripts/journals/service.cjs");

const replies = [
  new Response("", { status: 429, headers: { "Retry-After": process.argv[2] } }),
  new Response("{}"),
];
globalThis.fetch = async () => replies.shift();
Date.now = () => Date.parse("2026-03-01T08:00:00Z");
process.env.ACTIONS_RESULTS_URL = "http://service.invalid";
process.env.ACTIONS_RUNTIME_TOKEN = `.${Buffer.from('{"scp":"Actions.Results:run:job"}').toString("base64url")}.`;

retry(3, () => new ArtifactService().list())
  .then(
    () => "listed",
    () => "gave up",
  )
  .then((ending) => console.log(JSON.stringify([pauses, ending])));

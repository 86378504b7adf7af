// The step after download-artifact. It fetches the last snapshot of each job whose own artifact has not come:
// because the job died, its upload failed, or the download did.
const fs = require("node:fs");
const path = require("node:path");
const { ArtifactService, retry } = require("./service.cjs");
const { ANSWERS, JOURNAL, parseSnapshotName } = require("./snapshot.cjs");
const { annotate, reasonOf, variable } = require("./step.cjs");
const { unpack } = require("./zip.cjs");

/** @typedef {import("./service.cjs").Artifact} Artifact */
/** @typedef {{prefix: string, folder: string, isDownloaded: boolean}} Delivery */

const TRIES = 4;
const AT_ONCE = 8;
const LARGE_FILE_BYTES = 1 << 20;

/**
 * A download may have failed because units' files filled the disk. After a failure, any of them may be cut short.
 * @param {string} folder
 * @returns {void}
 */
function removeLargeFiles(folder) {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) removeLargeFiles(file);
    else if (![JOURNAL, ANSWERS].includes(entry.name) && fs.lstatSync(file).size > LARGE_FILE_BYTES)
      fs.rmSync(file);
  }
}

/**
 * @param {Artifact[]} artifacts
 * @param {string} prefix
 * @returns {Map<string, Artifact>} by the name of the job's own artifact
 */
function latestSnapshots(artifacts, prefix) {
  const snapshots = artifacts.flatMap((snapshot) => {
    const name = parseSnapshotName(snapshot.name);
    return name?.artifact.startsWith(prefix) ? [{ snapshot, ...name }] : [];
  });
  snapshots.sort((a, b) => a.number - b.number);
  return new Map(snapshots.map(({ artifact, snapshot }) => [artifact, snapshot]));
}

/**
 * @param {Buffer} archive
 * @param {string} folder
 * @returns {void}
 */
function extract(archive, folder) {
  for (const { name, bytes } of unpack(archive)) {
    const file = path.join(folder, name);
    if (!file.startsWith(folder + path.sep)) throw new Error("a name in it leads out of its folder");
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, bytes);
  }
}

/**
 * Each snapshot is tried by itself, so that one which is lost takes no other with it.
 * @param {Delivery} delivery
 * @returns {Promise<string[]>} what could not be fetched, and why
 */
async function fetchSnapshots({ prefix, folder, isDownloaded }) {
  const service = new ArtifactService();
  const artifacts = await retry(TRIES, () => service.list());
  const own = new Set(artifacts.map(({ name }) => name).filter((name) => name.startsWith(prefix)));
  const snapshots = latestSnapshots(artifacts, prefix);
  const wanted = [...snapshots].filter(([job]) => !(isDownloaded && own.has(job)));
  const faults = [...own]
    .filter((job) => !isDownloaded && !snapshots.has(job))
    .map((job) => `${job} has no snapshot`);
  /** @type {() => Promise<void>} */
  const work = async () => {
    for (let next; (next = wanted.pop());) {
      const [job, snapshot] = next;
      try {
        await retry(TRIES, async () =>
          extract(await service.download(snapshot), path.join(folder, `sent-${job}`)),
        );
        console.log(`Took ${job} from its last snapshot.`);
      } catch (error) {
        faults.push(`${snapshot.name}: ${reasonOf(error)}`);
      }
    }
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return faults;
}

/**
 * @param {Delivery} delivery
 * @returns {Promise<boolean>} false if both ways have failed
 */
async function complete(delivery) {
  if (!delivery.isDownloaded) {
    annotate("warning", `${delivery.prefix}* did not all download, so logs and units' files may be lacking`);
    removeLargeFiles(delivery.folder);
  }
  const faults = await fetchSnapshots(delivery).catch((error) => [reasonOf(error)]);
  for (const fault of faults) annotate("warning", `a job's snapshot was not fetched: ${fault}`);
  return delivery.isDownloaded || !faults.length;
}

/** @returns {Promise<void>} */
module.exports = async function receive() {
  const isComplete = await complete({
    prefix: variable("KERNLAP_PREFIX"),
    folder: path.resolve(variable("KERNLAP_INTO")),
    isDownloaded: variable("KERNLAP_IS_DOWNLOADED") === "true",
  });
  if (isComplete) return;
  annotate("error", "some results did not arrive; run this job again");
  process.exitCode = 1;
};

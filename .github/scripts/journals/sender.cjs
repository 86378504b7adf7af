// Keeps the latest snapshot of a running job as an artifact. No fault in doing so disturbs the job.
const fs = require("node:fs");
const { askedPause, retry } = require("./service.cjs");
const { snapshotName, takeSnapshot } = require("./snapshot.cjs");
const { annotate, reasonOf } = require("./step.cjs");
const { pack } = require("./zip.cjs");

/** @typedef {{folder: string, artifact: string, days: number, intervalMs: number}} Settings */

// A job may make 500 artifacts, and those that it has deleted may count.
const MOST_SNAPSHOTS = 400;
const LAST_TRIES = 3;
// Whatever the service asks for, results must not stay on this machine alone for longer.
const LONGEST_SILENCE_MS = 30 * 60_000;

class Sender {
  #count = 0;
  #isFailing = false;
  #askedPauseMs = 0;
  /** @type {{name: string, archive: Buffer} | undefined} */
  #stored;
  #latest = Promise.resolve(true);
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /**
   * @param {import("./service.cjs").ArtifactService} service
   * @param {Settings} settings
   */
  constructor(service, settings) {
    this.service = service;
    this.settings = settings;
    this.earlierJobs = new Set(fs.readdirSync(settings.folder));
    this.#schedule();
  }

  /**
   * A job of days sends less often, so that its snapshots last to its end.
   * @returns {void}
   */
  #schedule() {
    const spread = (this.service.jobEnds - Date.now()) / Math.max(MOST_SNAPSHOTS - this.#count, 1);
    this.#timer = setTimeout(
      async () => {
        await this.send();
        if (this.#timer && this.#count < MOST_SNAPSHOTS) this.#schedule();
      },
      Math.max(this.settings.intervalMs, spread, Math.min(this.#askedPauseMs, LONGEST_SILENCE_MS)),
    );
  }

  /** @returns {Promise<void>} */
  async #sendIfChanged() {
    const entries = takeSnapshot(this.settings.folder, this.earlierJobs);
    const archive = await pack(entries);
    if (!entries.length || this.#stored?.archive.equals(archive)) return;
    // Every try has a name of its own, as one that failed may have taken its name even so.
    const name = snapshotName(this.settings.artifact, ++this.#count);
    await this.service.upload(name, archive, this.settings.days);
    const older = this.#stored;
    this.#stored = { name, archive };
    // One that stays behind expires, and readers take only the latest.
    if (older) await this.service.remove(older.name).catch(() => undefined);
  }

  /**
   * @param {number} [tries]
   * @returns {Promise<boolean>} whether all that has been measured is now off this machine
   */
  send(tries = 1) {
    this.#latest = this.#latest.then(async () => {
      try {
        await retry(tries, () => this.#sendIfChanged());
        this.#isFailing = false;
        this.#askedPauseMs = 0;
      } catch (error) {
        if (!this.#isFailing) annotate("warning", `the results so far were not sent (${reasonOf(error)})`);
        this.#isFailing = true;
        this.#askedPauseMs = askedPause(error);
      }
      return !this.#isFailing;
    });
    return this.#latest;
  }

  /** @returns {Promise<boolean>} as `send` does */
  finish() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    return this.send(LAST_TRIES);
  }
}

module.exports = { Sender };

// A client of the service behind upload-artifact and download-artifact, which cannot run beside another step.
const { createHash } = require("node:crypto");
const { setTimeout: sleep } = require("node:timers/promises");
const { variable } = require("./step.cjs");

/** @typedef {{workflow_run_backend_id: string, workflow_job_run_backend_id: string}} Owner */
/** @typedef {Owner & {name: string, size?: string}} Artifact */
/** @typedef {{ok?: boolean, signed_upload_url: string, signed_url: string, artifacts?: Artifact[]}} Reply */

const CALLS = "/twirp/github.actions.results.api.v1.ArtifactService/";
const PATIENCE_MS = 30_000;
const SLOWEST_BYTES_PER_MS = 100;
const LONGEST_PAUSE_MS = 60_000;
const DAY_MS = 24 * 3600 * 1000;
const LONGEST_JOB_MS = 5 * DAY_MS;

/** A reply that is no success. */
class Refusal extends Error {
  /**
   * @param {string} message
   * @param {string | null} retryAfter the header, which holds seconds or a date
   */
  constructor(message, retryAfter) {
    super(message);
    const asked = Number(retryAfter) * 1000 || Date.parse(retryAfter ?? "") - Date.now();
    this.pauseMs = asked > 0 ? asked : 0;
  }
}

/**
 * @param {unknown} error
 * @returns {number} how long the service has asked to be left alone, in milliseconds
 */
function askedPause(error) {
  return error instanceof Refusal ? error.pauseMs : 0;
}

/**
 * An error never quotes the URL, which may be signed.
 * @param {string} purpose
 * @param {string | URL} url
 * @param {RequestInit} options
 * @param {number} [expectedBytes]
 * @returns {Promise<Buffer>}
 */
async function request(purpose, url, options, expectedBytes = 0) {
  const signal = AbortSignal.timeout(Math.ceil(PATIENCE_MS + expectedBytes / SLOWEST_BYTES_PER_MS));
  const response = await fetch(url, { ...options, signal });
  const body = Buffer.from(await response.arrayBuffer());
  if (response.ok) return body;
  const message = `${purpose}: HTTP ${response.status} ${body.toString("utf8", 0, 200)}`;
  throw new Refusal(message, response.headers.get("retry-after"));
}

/**
 * It gives up at once if it is asked to wait for long, as the job's next step is waiting too.
 * @template T
 * @param {number} tries
 * @param {() => Promise<T>} work
 * @returns {Promise<T>}
 */
async function retry(tries, work) {
  for (let failures = 0; ; failures++) {
    try {
      return await work();
    } catch (error) {
      if (failures + 1 >= tries || askedPause(error) > LONGEST_PAUSE_MS) throw error;
      await sleep(Math.max(500 * 3 ** failures, askedPause(error)));
    }
  }
}

class ArtifactService {
  #token = variable("ACTIONS_RUNTIME_TOKEN");
  #url = variable("ACTIONS_RESULTS_URL");

  /** Throws if the runner gave this step no way to the service. */
  constructor() {
    if (!this.#token || !this.#url) throw new Error("this runner has no artifact service");
    /** @type {{scp?: string, exp?: number}} */
    const claims = JSON.parse(Buffer.from(this.#token.split(".")[1] ?? "", "base64url").toString());
    const scope = /(?:^| )Actions\.Results:([^: ]+):([^: ]+)/.exec(claims.scp ?? "");
    if (!scope) throw new Error("the job's artifact token names no run");
    /** @type {Owner} */
    this.owner = { workflow_run_backend_id: scope[1], workflow_job_run_backend_id: scope[2] };
    /** The token outlasts the job's timeout by a few minutes. */
    this.jobEnds = claims.exp ? claims.exp * 1000 : Date.now() + LONGEST_JOB_MS;
  }

  /**
   * @param {string} method
   * @param {object} message
   * @returns {Promise<Reply>}
   */
  async #call(method, message) {
    const headers = { Authorization: `Bearer ${this.#token}`, "Content-Type": "application/json" };
    const body = JSON.stringify({ ...this.owner, ...message });
    const reply = await request(method, new URL(CALLS + method, this.#url), {
      method: "POST",
      headers,
      body,
    });
    return JSON.parse(reply.toString());
  }

  /**
   * @param {string} name
   * @param {Buffer} archive
   * @param {number} days 0 for as long as the repository keeps artifacts
   * @returns {Promise<void>}
   */
  async upload(name, archive, days) {
    const allowed = Math.min(days, Number(variable("GITHUB_RETENTION_DAYS")) || days);
    const expiry = allowed ? { expires_at: new Date(Date.now() + allowed * DAY_MS).toISOString() } : {};
    const type = "application/zip";
    const place = await this.#call("CreateArtifact", { name, version: 7, mime_type: type, ...expiry });
    if (!place.ok) throw new Error("CreateArtifact was refused");
    const headers = { "x-ms-blob-type": "BlockBlob", "Content-Type": type };
    const body = new Uint8Array(archive);
    await request("uploading", place.signed_upload_url, { method: "PUT", headers, body }, body.length);
    const hash = `sha256:${createHash("sha256").update(archive).digest("hex")}`;
    const ending = await this.#call("FinalizeArtifact", { name, size: String(archive.length), hash });
    if (!ending.ok) throw new Error("FinalizeArtifact was refused");
  }

  /**
   * Only one of this job's own.
   * @param {string} name
   * @returns {Promise<void>}
   */
  async remove(name) {
    await this.#call("DeleteArtifact", { name });
  }

  /** @returns {Promise<Artifact[]>} those of the whole run */
  async list() {
    return (await this.#call("ListArtifacts", {})).artifacts ?? [];
  }

  /**
   * @param {Artifact} artifact
   * @returns {Promise<Buffer>}
   */
  async download({ name, size, workflow_run_backend_id, workflow_job_run_backend_id }) {
    const wanted = { name, workflow_run_backend_id, workflow_job_run_backend_id };
    const place = await this.#call("GetSignedArtifactURL", wanted);
    return request("downloading", place.signed_url, {}, Number(size ?? 0));
  }
}

module.exports = { ArtifactService, askedPause, retry };

// Loads the data files, each when it is first needed. They are scripts, as a page on a disk may not fetch.
"use strict";

/** @type {Map<string, Promise<unknown>>} */
const requests = new Map();
/** @type {Map<string, {build: string, content: unknown}>} */
const arrivals = new Map();
let ownBuild = "";

/**
 * What each data file calls.
 * @param {string} name
 * @param {string} build
 * @param {unknown} content
 */
function receive(name, build, content) {
  arrivals.set(name, { build, content });
}

/**
 * @param {string} path
 * @returns {Promise<boolean>} whether it arrived
 */
async function runScript(path) {
  const script = el("script", { src: `${path}?${ownBuild || Date.now()}` });
  const arrived = await new Promise((settle) => {
    script.onload = () => settle(true);
    script.onerror = () => settle(false);
    document.head.append(script);
  });
  script.remove();
  return arrived;
}

/**
 * The overview needs neither the charts nor the other views, so those come when they are first shown.
 * @param {string} name
 */
async function loadCode(name) {
  const path = `page/${name}.js`;
  if (!requests.has(path)) requests.set(path, runScript(path));
  if (await requests.get(path)) return;
  requests.delete(path);
  throw new Error(`${path} cannot be loaded. Reload the page.`);
}

/** @param {string} name */
async function request(name) {
  await runScript(`data/${name}.js`);
  const arrival = arrivals.get(name);
  if (!arrival) {
    requests.delete(name);
    throw new Error(
      `data/${name}.js cannot be loaded. The link may be to something that the store no longer has.`,
    );
  }
  ownBuild ||= arrival.build;
  if (arrival.build !== ownBuild) throw new Error("The site has been built anew. Reload the page.");
  return arrival.content;
}

/**
 * @template Content
 * @param {string} name
 * @returns {Promise<Content>}
 */
function load(name) {
  if (!requests.has(name)) requests.set(name, request(name));
  return /** @type {Promise<Content>} */ (requests.get(name));
}

/**
 * @param {StoredName} stored
 * @returns {RowName}
 */
function nameOf([suite, platform, node, row, params]) {
  return { suite, platform, node, row, params };
}

/**
 * @param {Index} index
 * @param {number} pageCount
 * @returns {Promise<Cell[]>}
 */
async function loadCells(index, pageCount = index.pageCount) {
  /** @type {StoredCell[][]} */
  const pages = await Promise.all(Array.from({ length: pageCount }, (_, page) => load(`cells-${page}`)));
  return pages
    .flat()
    .map(([key, name, source, verdict, metric, value, unit, change, spark, job, ...rest]) => {
      const [reason = "", incident = "", commitBefore = "", commitAfter = ""] = rest;
      const [runNumber, run] = index.sources[source];
      const told = {
        verdict,
        metric,
        value,
        unit,
        change,
        spark,
        reason,
        incident,
        commitBefore,
        commitAfter,
      };
      return { ...nameOf(name), key, runNumber, run, shard: index.jobs[job], ...told };
    });
}

/**
 * @param {number} runNumber
 * @returns {Promise<Result[]>}
 */
async function loadResults(runNumber) {
  /** @type {[Catalogue, RunFile]} */
  const [catalogue, file] = await Promise.all([load("catalogue"), load(`runs/${runNumber}`)]);
  /** @type {Map<number, Result>} */
  const results = new Map();
  const resultOf = (/** @type {number} */ row) => {
    const [key, name] = catalogue.rows[row];
    const result = results.get(row) ?? { ...nameOf(name), key, measurements: [], status: "ok", reason: "" };
    results.set(row, result);
    return result;
  };
  for (let at = 0; at < file.values.length; at += 3) {
    const [metric, unit, better, device, revision, kind, size, gated] =
      catalogue.measures[file.values[at + 1]];
    resultOf(file.values[at]).measurements.push({
      metric,
      unit,
      better,
      device,
      revision,
      kind,
      size,
      gated,
      value: file.values[at + 2],
    });
  }
  for (const [row, status, reason] of file.gaps) Object.assign(resultOf(row), { status, reason });
  return [...results.values()];
}

/**
 * @param {Scale & {value: number}} measurement
 * @param {Scale} like
 * @returns {number | null} its value in the other's unit, if there is such a thing
 */
function valueLike(measurement, like) {
  if (measurement.unit === like.unit) return measurement.value;
  return measurement.kind === like.kind ? (measurement.value * measurement.size) / like.size : null;
}

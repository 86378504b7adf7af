// Shows the view that the address names, and wires up the header.
"use strict";

const CHARTS = ["uplot/uPlot.iife.min", "chart"];

/**
 * `make` is there once the `code` has been loaded. A view with no title stands `under` another's.
 * @type {Map<string, {title?: string, under?: string, code: string[], make: () => (index: Index) => Promise<View>}>}
 */
const VIEWS = new Map([
  ["", { title: "Overview", code: [], make: () => overview }],
  ["series", { code: [...CHARTS, "series"], make: () => series }],
  ["incidents", { title: "Incidents", code: ["incidents"], make: () => incidents }],
  ["incident", { under: "incidents", code: [...CHARTS, "series", "incidents"], make: () => incident }],
  ["pulls", { title: "PRs", code: ["pulls"], make: () => pulls }],
  ["pull", { under: "pulls", code: ["pulls"], make: () => pull }],
  ["compare", { title: "Compare", code: ["compare"], make: () => compare }],
  ["capacity", { title: "Capacity", code: [...CHARTS, "capacity"], make: () => capacity }],
  ["sweeps", { title: "Sweeps", code: [...CHARTS, "sweeps"], make: () => sweeps }],
]);

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const darkByDefault = matchMedia("(prefers-color-scheme: dark)");
let latestShowing = 0;

/**
 * What must be stopped when the view is replaced.
 * @type {{holder: HTMLElement, stop: () => void}[]}
 */
let liveParts = [];

function stopDetachedParts() {
  for (const part of liveParts) if (!part.holder.isConnected) part.stop();
  liveParts = liveParts.filter((part) => part.holder.isConnected);
}

/** @param {Index} index */
function emptyStore(index) {
  const steps = [
    "compute-matrix bench.yml --out plan.json",
    "run-shard --plan plan.json --shard all --out results",
    "upload-results --plan plan.json --results results --store STORE",
  ];
  if (index.runCount)
    return [
      el("h2", {}, "No current run"),
      el(
        "p",
        {},
        "Every run is a trial, discarded or retired. ",
        "Pull requests, side branches and uncommitted edits are never a baseline. ",
        "Run the suite on a commit of the default branch, or ",
        el("a", { href: "#view=compare" }, "compare the trials"),
        ".",
      ),
    ];
  return [
    el("h2", {}, "The store has no runs yet"),
    el("p", {}, "Start the nightly workflow, or store a run by hand:"),
    el("pre", {}, steps.join("\n")),
    el("p", {}, "Or import the history that you have:"),
    el("pre", {}, "upload-results --rows data.js --store STORE"),
    el("p", {}, "Then run build-dashboard again."),
  ];
}

/**
 * @param {string} name
 * @returns {Promise<View>}
 */
async function makeView(name) {
  try {
    /** @type {Index} */
    const index = await load("index");
    document.title = byId("title").textContent = index.title || "Benchmarks";
    const hasData = index.pageCount || (index.runCount && ["compare", "pulls", "pull"].includes(name));
    const view = VIEWS.get(name);
    if (!hasData || !view) return { content: emptyStore(index) };
    await Promise.all(view.code.map(loadCode));
    return await view.make()(index);
  } catch (error) {
    return {
      content: el(
        "p",
        { class: "notice", role: "alert" },
        error instanceof Error ? error.message : String(error),
      ),
    };
  }
}

async function show() {
  const showing = ++latestShowing;
  const name = chosen("view", [...VIEWS.keys()]);
  const main = byId("main");
  main.ariaBusy = "true";
  const view = await makeView(name);
  if (showing !== latestShowing) return;
  const before = whereabouts();
  const current = VIEWS.get(name)?.under ?? name;
  const links = [...VIEWS].map(
    ([each, { title }]) =>
      title &&
      el(
        "a",
        { id: `view-${title}`, href: addressOf({ view: each }), "aria-current": each === current && "page" },
        title,
      ),
  );
  fill(byId("views"), links);
  fill(main, view.content);
  stopDetachedParts();
  searchBox.hidden = !view.searchable;
  if (document.activeElement !== searchBox) searchBox.value = setting("q");
  byId("download").hidden = !view.csv;
  byId("download").onclick = async () => view.csv && saveCsv(name || "overview", await view.csv());
  restoreFocus(before, `${name} ${setting("row")} ${name === "pull" ? setting("head") : setting("culprit")}`);
  main.ariaBusy = "false";
  main.dataset.address = location.hash;
}

/** @param {string | null} theme null follows the system */
function setTheme(theme) {
  const dark = theme ? theme === "dark" : darkByDefault.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  fill(byId("theme"), [dark ? "Light" : "Dark", el("span", { class: "wordy" }, " theme")]);
  show();
}

/** @param {string} [theme] to remember */
function rememberedTheme(theme) {
  try {
    if (theme) localStorage.setItem("kernlap-theme", theme);
    return localStorage.getItem("kernlap-theme");
  } catch {
    return theme ?? null; // storage may be switched off
  }
}

byId("theme").onclick = () =>
  setTheme(rememberedTheme(document.documentElement.dataset.theme === "dark" ? "light" : "dark"));
darkByDefault.onchange = () => setTheme(rememberedTheme());
history.scrollRestoration = "manual";
searchBox.oninput = () => location.replace(addressWith({ q: searchBox.value }));
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || searchBox.hidden || event.target === searchBox) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
});
setTheme(rememberedTheme());

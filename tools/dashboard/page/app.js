// Shows the view that the address names, and wires up the header.
"use strict";

const VIEWS = new Map([
  ["", { title: "Overview", make: overview }],
  ["series", { title: "", make: series }],
  ["compare", { title: "Compare", make: compare }],
  ["capacity", { title: "Capacity", make: capacity }],
  ["sweeps", { title: "Sweeps", make: sweeps }],
]);

const searchBox = /** @type {HTMLInputElement} */ (byId("search"));
const darkByDefault = matchMedia("(prefers-color-scheme: dark)");
let latestShowing = 0;
let shownPage = "";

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
    const hasData = index.pageCount || (index.runCount && name === "compare");
    return hasData ? await (VIEWS.get(name)?.make ?? overview)(index) : { content: emptyStore(index) };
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
  const focused = document.activeElement?.id ?? "";
  const links = [...VIEWS].map(
    ([each, { title }]) =>
      title &&
      el(
        "a",
        { id: `view-${title}`, href: addressOf({ view: each }), "aria-current": each === name && "page" },
        title,
      ),
  );
  fill(byId("views"), links);
  fill(main, view.content);
  stopDetachedCharts();
  searchBox.hidden = !view.searchable;
  if (document.activeElement !== searchBox) searchBox.value = setting("q");
  byId("download").hidden = !view.csv;
  byId("download").onclick = async () => view.csv && saveCsv(name || "overview", await view.csv());
  // What had the focus has just been replaced.
  const page = `${name} ${setting("row")}`;
  (document.getElementById(focused) ?? (shownPage ? main : null))?.focus({ preventScroll: true });
  if (shownPage && page !== shownPage) scrollTo(0, 0);
  shownPage = page;
  main.ariaBusy = "false";
  main.dataset.address = location.hash;
}

/** @param {string | null} theme null follows the system */
function setTheme(theme) {
  const dark = theme ? theme === "dark" : darkByDefault.matches;
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  byId("theme").textContent = dark ? "Light theme" : "Dark theme";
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
searchBox.oninput = () => location.replace(addressWith({ q: searchBox.value }));
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || searchBox.hidden || event.target === searchBox) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
});
setTheme(rememberedTheme());

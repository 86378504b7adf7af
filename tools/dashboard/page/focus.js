// A view is made anew whenever the address changes. This puts the focus and the scroll back where they belong.
"use strict";

/** @typedef {{id: string, order: number, scroll: number}} Whereabouts */

/** @type {Map<string, Whereabouts>} */
const leftEntries = new Map();
let currentEntry = "";
let currentPage = "";

function focusables() {
  const selector = "a[href], button, select, summary, [tabindex]";
  return /** @type {HTMLElement[]} */ ([...byId("main").querySelectorAll(selector)]);
}

/** @returns {Whereabouts} */
function whereabouts() {
  const active = /** @type {HTMLElement} */ (document.activeElement ?? document.body);
  return { id: active.id, order: focusables().indexOf(active), scroll: scrollY };
}

/** @param {Whereabouts} place */
function elementAt({ id, order }) {
  // What "Show more" has added begins where that link was.
  const named = id.startsWith("more-") ? null : document.getElementById(id);
  const all = focusables();
  return named ?? all[Math.min(order, all.length - 1)] ?? byId("main");
}

/**
 * @param {Whereabouts} before from just before the view was replaced
 * @param {string} page equal for views that differ only in their settings
 */
function restoreFocus(before, page) {
  leftEntries.set(currentEntry, before);
  const entry = history.state?.entry ?? String(Math.random());
  history.replaceState({ entry }, "");
  // Only Back and Forward lead to an entry of the history that has been left before.
  const place = leftEntries.get(entry) ?? (page === currentPage ? before : null);
  if (currentPage) {
    const headerLink = before.order < 0 && document.getElementById(before.id);
    (place ? elementAt(place) : headerLink || byId("main")).focus({ preventScroll: true });
    scrollTo(0, place?.scroll ?? 0);
  }
  currentEntry = entry;
  currentPage = page;
}

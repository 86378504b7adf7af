// Everything that is shown is in the address, so that it can be shared. These are the controls that change it.
"use strict";

/** @param {string} name */
function setting(name) {
  return new URLSearchParams(location.hash.slice(1)).get(name) ?? "";
}

/** @param {Record<string, string>} settings */
function addressOf(settings) {
  return `#${new URLSearchParams(Object.entries(settings).filter(([, value]) => value))}`;
}

/** @param {Record<string, string>} changes */
function addressWith(changes) {
  return addressOf({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes });
}

/**
 * The option that the address names, or else the first.
 * @param {string} name
 * @param {string[]} values
 */
function chosen(name, values) {
  return values.includes(setting(name)) ? setting(name) : values[0];
}

/**
 * @param {string} name
 * @param {string} title
 * @param {[value: string, text: string][]} options
 * @param {string} current
 * @param {Record<string, string>} resets
 * @returns {Child}
 */
function menu(name, title, options, current = setting(name), resets = {}) {
  if (options.length < 2) return null;
  const select = el(
    "select",
    { id: `choose-${name}` },
    options.map(([value, text]) => el("option", { value, selected: value === current && "" }, text)),
  );
  select.onchange = () => (location.hash = addressWith({ ...resets, [name]: select.value }));
  return el("label", {}, title, select);
}

/**
 * @param {string[]} values
 * @param {string} [all] the text of a first option that selects everything
 * @returns {[string, string][]}
 */
function optionsOf(values, all) {
  /** @type {[string, string][]} */
  const options = values.map((value) => [value, value]);
  return all && values.length > 1 ? [["", all], ...options] : options;
}

/** @param {...Child} menus */
function controls(...menus) {
  return el("div", { class: "controls" }, menus);
}

/** Each word of the search must be somewhere in the text. */
function searchTest() {
  const words = setting("q").toLowerCase().split(/\s+/).filter(Boolean);
  return (/** @type {string} */ text) => words.every((word) => text.toLowerCase().includes(word));
}

/**
 * Whether it passes the menus for these three.
 * @param {{suite: string, platform: string, verdict?: string}} item
 */
function isChosen(item) {
  return Object.entries({ suite: item.suite, platform: item.platform, verdict: item.verdict }).every(
    ([name, value]) => value === undefined || !setting(name) || setting(name) === value,
  );
}

/**
 * The first few of a long list, and a link to more.
 * @template Item
 * @param {string} name
 * @param {Item[]} items
 * @param {number} step
 * @param {number} unloaded how many more there are, which are not among `items`
 * @returns {[Item[], Child]}
 */
function firstOf(name, items, step, unloaded = 0) {
  const count = Math.max(Number(setting(name)) || 0, step);
  const left = Math.max(items.length - count, 0);
  const link = el(
    "a",
    { id: `more-${name}`, href: addressWith({ [name]: String(4 * count) }) },
    unloaded ? "Show more" : `Show more (${left.toLocaleString("en")} left)`,
  );
  return [items.slice(0, count), left + unloaded > 0 && el("p", {}, link)];
}

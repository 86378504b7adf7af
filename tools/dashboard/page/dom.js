// Builds the page from nodes and never from markup, so that every name stays text.
"use strict";

/**
 * @param {Node} parent
 * @param {Child} child
 */
function appendTo(parent, child) {
  if (Array.isArray(child)) child.forEach((each) => appendTo(parent, each));
  else if (child instanceof Node) parent.appendChild(child);
  else if (child || child === 0) parent.appendChild(document.createTextNode(String(child)));
}

/**
 * @param {Element} parent
 * @param {Child} child
 */
function fill(parent, child) {
  parent.replaceChildren();
  appendTo(parent, child);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | false | undefined>} attributes
 * @param {...Child} children
 */
function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes))
    if (typeof value === "string") element.setAttribute(name, value);
  appendTo(element, children);
  return element;
}

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/**
 * An address comes from the store, and so is linked only if it is on the web.
 * @param {string | undefined} url
 * @param {Child} text
 * @returns {Child}
 */
function outsideLink(url, text) {
  return url && /^https?:\/\//i.test(url) ? el("a", { href: url, rel: "noreferrer" }, text) : text;
}

/**
 * A title that starts with ">" is that of a column of numbers. On a phone a line's cells run on without their
 * titles, but for those marked with "+". A column with nothing in it is left out.
 * @param {string} name
 * @param {string[]} titles
 * @param {Child[][]} rows
 */
function table(name, titles, rows) {
  const used = titles.map((_, column) => column).filter((column) => rows.some((row) => row[column]));
  const kind = (/** @type {number} */ column) => titles[column].startsWith(">") && "number";
  const title = (/** @type {number} */ column) => titles[column].replace(/^>?\+?/, "");
  const label = (/** @type {number} */ column) => /^>?\+/.test(titles[column]) && title(column);
  const head = used.map((column) => el("th", { scope: "col", class: kind(column) }, title(column)));
  const body = rows.map((row) =>
    el(
      "tr",
      {},
      used.map((column) => el("td", { class: kind(column), "data-title": label(column) }, row[column])),
    ),
  );
  return el(
    "div",
    { class: "frame" },
    el("table", { id: name, class: "list" }, el("thead", {}, el("tr", {}, head)), el("tbody", {}, body)),
  );
}

/** @param {...Child} children */
function remark(...children) {
  return el("p", { class: "quiet" }, children);
}

/**
 * Keeps the order in which each key first came.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => unknown} keyOf
 */
function groupsOf(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return [...groups.values()];
}

/**
 * @param {[number, number][]} points
 * @param {number} width
 * @param {number} height
 */
function drawing(points, width, height) {
  const space = "http://www.w3.org/2000/svg";
  const svg = document.createElementNS(space, "svg");
  const line = svg.appendChild(document.createElementNS(space, "polyline"));
  svg.setAttribute("viewBox", `0 0 ${width} ${height}`);
  svg.setAttribute("width", String(width));
  svg.setAttribute("height", String(height));
  svg.setAttribute("aria-hidden", "true");
  line.setAttribute("points", points.join(" "));
  return svg;
}

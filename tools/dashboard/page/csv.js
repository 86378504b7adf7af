// Saves a view's table as CSV.
"use strict";

const NAME_TITLES = ["suite", "platform", "node", "row", "params"];

/** @param {RowName} name */
function nameColumns(name) {
  return [name.suite, name.platform, name.node, name.row, paramsText(name.params)];
}

/** @param {CsvValue} value */
function csvField(value) {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet would run these as formulas.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/**
 * @param {string} name
 * @param {CsvValue[][]} rows
 */
function saveCsv(name, rows) {
  const lines = rows.map((row) => `${row.map(csvField).join(",")}\r\n`);
  const url = URL.createObjectURL(new Blob(["\ufeff", ...lines], { type: "text/csv" }));
  el("a", { href: url, download: `${name}.csv` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

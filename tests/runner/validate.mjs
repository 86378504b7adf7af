// Prints what GitHub's language service finds in the workflows and actions that are named.
import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { validate } from "@actions/languageservice";
import { TextDocument } from "vscode-languageserver-textdocument";

// By which it checks a call against the workflow that is called.
const fileProvider = {
  getFileContent: async ({ path }) => ({ name: path, content: fs.readFileSync(path, "utf8") }),
};

async function report(files) {
  for (const file of files) {
    const document = TextDocument.create(pathToFileURL(file).href, "yaml", 1, fs.readFileSync(file, "utf8"));
    for (const { range, message } of await validate(document, { fileProvider })) {
      console.log(`${file}:${range.start.line + 1}: ${message}`);
    }
  }
}

report(process.argv.slice(2));

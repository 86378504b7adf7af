import fs from "node:fs";
import path from "node:path";
import client from "@actions/artifact";

async function upload() {
  const { INPUT_NAME: name, INPUT_PATH: folder, INPUT_OVERWRITE: overwrite } = process.env;
  const files = fs
    .readdirSync(folder, { recursive: true })
    .filter((file) => !/(^|\/)\./.test(file))
    .map((file) => path.join(folder, file))
    .filter((file) => fs.statSync(file).isFile());
  if (!files.length && process.env["INPUT_IF-NO-FILES-FOUND"] !== "error") return;
  if (overwrite === "true") await client.deleteArtifact(name).catch(() => undefined);
  await client.uploadArtifact(name, files, folder, {
    retentionDays: Number(process.env["INPUT_RETENTION-DAYS"]),
  });
}

upload();

import path from "node:path";
import client from "@actions/artifact";

async function download() {
  const { INPUT_PATTERN: pattern, INPUT_PATH: folder } = process.env;
  const { artifacts } = await client.listArtifacts({ latest: true });
  const wanted = artifacts.filter(({ name }) => path.matchesGlob(name, pattern));
  const isMerged = process.env["INPUT_MERGE-MULTIPLE"] === "true" || wanted.length === 1;
  await Promise.all(
    wanted.map(({ id, name }) =>
      client.downloadArtifact(id, { path: isMerged ? folder : path.join(folder, name) }),
    ),
  );
}

download();

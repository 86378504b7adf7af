name: upload-artifact, thinly
description: Uploads a folder with GitHub's own client. Like the real action, it follows links and leaves out dot files.
inputs:
  name: {description: The artifact's name, required: true}
  path: {description: A folder, required: true}
  overwrite: {description: Replace an artifact of that name, default: "false"}
  if-no-files-found: {description: warn or error, default: warn}
  retention-days: {description: How long it is kept, default: "0"}
runs:
  using: node24
  main: main.cjs

name: download-artifact, thinly
description: Downloads with GitHub's own client. Like the real action, it starts all at once and ends at the first failure.
inputs:
  pattern: {description: The artifacts' names, required: true}
  path: {description: A folder, required: true}
  merge-multiple: {description: Put them all in that folder, default: "false"}
runs:
  using: node24
  main: main.cjs

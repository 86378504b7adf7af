name: github-script stand-in
description: Runs the body of an async function that has `require`.
inputs:
  script: {description: That body, required: true}
  github-token: {description: Not used, default: "${{ github.token }}"}
runs:
  using: node24
  main: main.cjs

# kernlap's own gate, the check "kernlap / Performance gate". `kernlap init` writes one for your repository.
name: Pull request benchmarks

on: [pull_request, merge_group]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  kernlap:
    uses: ./.github/workflows/reusable-pull-request.yml
    permissions:
      contents: read
      pull-requests: write # for the comment
    with:
      suites: .github/benchmarks.yml
      tags: pull-request

# Measures each pull request beside its base, and fails if it is slower.
# To enforce that, make "kernlap / Performance gate" a required check.
# To upgrade, change the version after the @. GitHub lends your self-hosted runners only to a workflow of
# your own account or organization, so to use them, fork kernlap there and name the fork.
name: Pull request benchmarks
on: [pull_request, merge_group]
permissions: {}
concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true
jobs:
  kernlap:
    uses: @REPOSITORY@/.github/workflows/reusable-pull-request.yml@@REF@ # zizmor: ignore[unpinned-uses] a commit works too
    permissions:
      contents: read
      pull-requests: write # for the comment; the jobs that run benchmarks can only read
    with: # the other settings: https://github.com/@REPOSITORY@/blob/@REF@/docs/reference/workflows.md#settings
      suites: '@SUITE@'

# Runs the benchmarks every night, stores the results, and fails on a lacking row or a confirmed slowdown.
# To upgrade, change the version after the @. GitHub lends your self-hosted runners only to a workflow of
# your own account or organization, so to use them, fork kernlap there and name the fork.
name: Nightly benchmarks
on:
  schedule:
    - cron: "23 3 * * *" # off the hour, when GitHub drops the most scheduled runs
  workflow_dispatch:
    inputs:
      platforms: {description: "Only these platforms, such as h100,b200"}
      variants: {description: "Only these variants, such as gemm,softmax"}
      axes: {description: "Axis overrides, such as shape=A,B; dtype=bf16"}
      only-lacking: {description: Run only what the last run lacks, type: boolean}
      trial: {description: "Keep the run, but never as a baseline", type: boolean}
permissions: {}
jobs:
  kernlap:
    uses: @REPOSITORY@/.github/workflows/reusable-nightly.yml@@REF@ # zizmor: ignore[unpinned-uses] a commit works too
    permissions:
      contents: write # to store the results; the jobs that run benchmarks can only read
      issues: write # to keep one for each culprit or set of broken rows
    with: # the other settings: https://github.com/@REPOSITORY@/blob/@REF@/docs/reference/workflows.md#settings
      suites: '@SUITE@'
      platforms: ${{ inputs.platforms }}
      variants: ${{ inputs.variants }}
      axes: ${{ inputs.axes }}
      only-lacking: ${{ inputs.only-lacking || false }} # a scheduled run has no inputs
      trial: ${{ inputs.trial || false }}

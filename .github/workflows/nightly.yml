# kernlap's own nightly. `kernlap init` writes one for your repository.
name: Nightly benchmarks

on:
  schedule:
    - cron: "23 3 * * *" # off the hour, when GitHub drops the most scheduled runs
  workflow_dispatch:
    inputs:
      variants: {description: "Only these variants, such as kda,retention"}
      axes: {description: "Axis overrides, such as shape=A,B; dtype=bf16"}
      only-lacking: {description: Run only what the last run lacks, type: boolean}
      trial: {description: "Keep the run, but never as a baseline", type: boolean}

permissions: {}

jobs:
  kernlap:
    uses: ./.github/workflows/reusable-nightly.yml
    permissions:
      contents: write # to push to refs/kernlap
      issues: write # to keep one for each culprit
      pages: write # to deploy the dashboard
      id-token: write # by which Pages knows this run
    with:
      suites: matrix/linattn.yml
      platforms: ${{ vars.KERNLAP_PLATFORMS || 'cpu' }} # the suite's others need self-hosted runners
      benchmarks: true
      dashboard: ${{ vars.KERNLAP_PAGES == 'true' }}
      variants: ${{ inputs.variants }}
      axes: ${{ inputs.axes }}
      only-lacking: ${{ inputs.only-lacking || false }} # a scheduled run has no inputs
      trial: ${{ inputs.trial || false }}

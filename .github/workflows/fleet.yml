# To use this in your repository: copy it, change each `uses: ./` to the kernlap repository and a commit of
# it, and set the values under `env`. Once you have its runners, set the repository variable KERNLAP_FLEET to true.
name: Fleet check

# Runs the suites on every runner that a platform's `nodes` names, and fails on the nodes that lag or lack a row.
on:
  schedule:
    - cron: "41 5 * * 0"
  workflow_dispatch:
    inputs:
      platforms:
        description: Only these platforms, such as h100,b200
      variants:
        description: Only these variants

env:
  SUITES: matrix/gemm.yml
  PLATFORMS: h100 # each needs `nodes` in platforms.yml
  SHIPPED_BENCHMARKS: true # false if the suites run only your own scripts
  BASELINE: "" # a file to hold the nodes against; empty to hold them against each other
  RULES: "" # SuperBench's rules, if you have them
  WAIVERS: .github/fleet-waivers.yml # it need not exist
  RELEASE: "" # from the notes of a kernlap release, to use its programs; empty to build them

permissions: {}

jobs:
  plan:
    if: vars.KERNLAP_FLEET == 'true' # without the runners, its jobs would queue for 24 h
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      count: ${{ steps.plan.outputs.count }}
      max-parallel: ${{ steps.plan.outputs.max-parallel }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: plan
        uses: ./
        with:
          mode: plan
          release: ${{ env.RELEASE }}
          suites: ${{ env.SUITES }}
          platforms: ${{ inputs.platforms || env.PLATFORMS }}
          variants: ${{ inputs.variants }}
          max-shards: 1 # a node has one runner, so more jobs would only queue
          trial: true # or it could confirm a slowdown that the nightly would then never fail on

  run:
    name: ${{ matrix.shard }}
    needs: plan
    if: needs.plan.outputs.count != '0' # an empty matrix is an error
    strategy:
      fail-fast: false
      max-parallel: ${{ fromJSON(needs.plan.outputs.max-parallel) }}
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.runs-on }}
    container: ${{ matrix.container }} # zizmor: ignore[unpinned-images] the image is pinned in platforms.yml
    timeout-minutes: ${{ matrix.timeout-minutes }}
    permissions:
      contents: read # benchmarks run here, so this job can write nothing
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Install or build what your benchmarks need here, or in the suite's `setup`.
      - uses: ./
        with:
          mode: run
          release: ${{ env.RELEASE }}
          shard: ${{ matrix.shard }}
          benchmarks: ${{ env.SHIPPED_BENCHMARKS }}

  collect:
    needs: [plan, run]
    if: always() && vars.KERNLAP_FLEET == 'true' # also after a failed, lost or cancelled shard
    runs-on: ubuntu-latest
    timeout-minutes: 45
    permissions:
      contents: write # to push to refs/kernlap
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./
        with:
          mode: collect
          release: ${{ env.RELEASE }}
          compare: fleet
          golden: ${{ env.BASELINE }}
          rules: ${{ env.RULES }}
          waivers: ${{ env.WAIVERS }}

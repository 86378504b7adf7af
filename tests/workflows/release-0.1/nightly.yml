# To use this in your repository: copy it, change each `uses: ./` to the kernlap repository and a commit of
# it, and set the values under `env`.
name: Nightly benchmarks

on:
  schedule:
    - cron: "23 3 * * *" # off the hour, when GitHub drops the most scheduled runs
  workflow_dispatch:
    inputs:
      platforms:
        description: Only these platforms, such as h100,b200
      variants:
        description: Only these variants, such as kda,retention
      axes:
        description: Axis overrides, such as shape=A,B; dtype=bf16
      only-lacking:
        description: Run only what the last run lacks
        type: boolean
        default: false
      trial:
        description: Keep the run, but never as a baseline
        type: boolean
        default: false

env:
  SUITES: matrix/linattn.yml
  PLATFORMS: "" # those that you have runners for, such as h100,cpu; empty for all that the suites name
  WAIVERS: .github/benchmark-waivers.yml # it need not exist
  SHIPPED_BENCHMARKS: true # false if the suites run only your own scripts
  RELEASE: "" # from the notes of a kernlap release, to use its programs; empty to build them

permissions: {}

jobs:
  plan:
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
          axes: ${{ inputs.axes }}
          only-lacking: ${{ inputs.only-lacking }}
          trial: ${{ inputs.trial }}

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
    if: always() # also after a failed, lost or cancelled shard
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
          mode: collect # stores, accounts for every row, and judges against earlier nights
          release: ${{ env.RELEASE }}
          waivers: ${{ env.WAIVERS }}

  # To publish the dashboard, have Pages deploy from Actions, and set the repository variable KERNLAP_PAGES to true.
  # That replaces any other Pages site of this repository, and is usually public even if the repository is not.
  dashboard:
    needs: collect
    if: always() && vars.KERNLAP_PAGES == 'true' # a bad night is when it is needed most
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    permissions:
      contents: read
      pages: write # to deploy
      id-token: write # by which Pages knows this run
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: build
        uses: ./
        with:
          mode: dashboard
          release: ${{ env.RELEASE }}
          waivers: ${{ env.WAIVERS }}
      - uses: actions/upload-pages-artifact@v4
        with:
          path: ${{ steps.build.outputs.site }}
      - id: deploy
        uses: actions/deploy-pages@v4

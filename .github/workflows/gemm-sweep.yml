# To use this in your repository: copy it, change each `uses: ./` to the kernlap repository and a commit of
# it, and set the values under `env`. Once you have its runners, set the repository variable KERNLAP_SWEEP to true.
name: GEMM sweep

# Runs GEMMs beside collectives under each setting of RCCL, and reports how their times vary.
on:
  schedule:
    - cron: "17 1 */2 * *"
  workflow_dispatch:
    inputs:
      channels:
        description: The most channels, if not 28,56
      threads:
        description: Threads in a block, if not 256,512
      axes:
        description: Overrides of a suite's other axes, such as yield=0,1; algorithm=ring
      config:
        description: For your own command, as $SWEEP_CONFIG. The run is then never a baseline
      top:
        description: How many matmuls to list for each trace, if not 5
      base-run:
        description: The id of an earlier run of this workflow, to compare with

env:
  SUITE: matrix/gemm-sweep.yml # or, for your own training command, matrix/gemm-sweep-command.yml
  SWEEP_COMMAND: "" # that command; see docs/benchmarks/gemm-sweep.md
  PLATFORM: mi350x # its runner must see at least two GPUs
  SHIPPED_BENCHMARKS: true # false with your own command
  RELEASE: "" # from the notes of a kernlap release, to use its programs; empty to build them

permissions: {}

jobs:
  plan:
    if: vars.KERNLAP_SWEEP == 'true' # without the runners, its jobs would queue for 24 h
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: plan
        uses: ./
        with:
          mode: plan
          retention-days: 0 # as long as the repository allows, for base-run
          name: gemm-sweep
          release: ${{ env.RELEASE }}
          suites: ${{ env.SUITE }}
          platforms: ${{ env.PLATFORM }}
          axes: |
            ${{ inputs.channels && format('channels={0}', inputs.channels) }}
            ${{ inputs.threads && format('threads={0}', inputs.threads) }}
            ${{ inputs.axes }}
          max-shards: 1 # cells are comparable only on one host
          earlier-steps: 15m # to build the workload; raise it if you install your own in the run job
          trial: ${{ inputs.config != '' }}

  run:
    name: ${{ matrix.shard }}
    needs: plan
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    runs-on: ${{ matrix.runs-on }}
    container: ${{ matrix.container }} # zizmor: ignore[unpinned-images] the image is pinned in platforms.yml
    timeout-minutes: ${{ matrix.timeout-minutes }}
    permissions:
      contents: read # the workload runs here, so this job can write nothing
    env:
      SWEEP_CONFIG: ${{ inputs.config }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Install what your own command needs here.
      - uses: ./
        with:
          mode: run
          retention-days: 0
          name: gemm-sweep
          release: ${{ env.RELEASE }}
          shard: ${{ matrix.shard }}
          benchmarks: ${{ env.SHIPPED_BENCHMARKS }}

  report:
    needs: [plan, run]
    if: always() && vars.KERNLAP_SWEEP == 'true' # a failed cell fails the run, and the other cells are still stored and reported
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # to push to refs/kernlap
      actions: read # for the earlier run's traces
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - id: collect
        uses: ./
        with:
          mode: collect
          name: gemm-sweep
          release: ${{ env.RELEASE }}
          compare: none # or history, to fail on a step that has become slower

      - name: Fetch the earlier sweep
        if: always() && inputs.base-run
        continue-on-error: true # the next step says so, once it has reported this sweep
        uses: actions/download-artifact@v8
        with:
          run-id: ${{ inputs.base-run }}
          github-token: ${{ github.token }}
          pattern: gemm-sweep-*
          path: ${{ runner.temp }}/sweep/base

      - id: report
        name: Report
        if: always() && steps.collect.outputs.bin-dir
        shell: bash
        run: |
          mkdir -p "$FOLDER/report"
          cd "$FOLDER"
          options=(--plan "$PLAN" --results "$RESULTS" --top="${TOP:-5}" --format html --summary)
          [ "$PLATFORM" != cpu ] || options+=(--cpu)
          status=0
          if [ -f base/gemm-sweep-plan/plan.json ]; then
            options+=(--base base --base-plan base/gemm-sweep-plan/plan.json)
          elif [ -n "$BASE_RUN" ]; then
            echo "::error::base-run left no sweep to compare with; is it this workflow's, and have its artifacts expired?"
            status=1
          fi
          "$BIN_DIR/top-kernels" "${options[@]}" >report/top-kernels.html || status=$?
          [ ! -s report/top-kernels.html ] || echo written=true >>"$GITHUB_OUTPUT"
          exit "$status"
        env:
          FOLDER: ${{ runner.temp }}/sweep
          BIN_DIR: ${{ steps.collect.outputs.bin-dir }}
          PLAN: ${{ steps.collect.outputs.plan }}
          RESULTS: ${{ steps.collect.outputs.results }}
          TOP: ${{ inputs.top }}
          BASE_RUN: ${{ inputs.base-run }}

      - name: Publish the report
        if: always() && steps.report.outputs.written
        uses: actions/upload-artifact@v7
        with:
          name: top-kernels.html
          path: ${{ runner.temp }}/sweep/report
          archive: false # so that it opens in the browser
          overwrite: true # when the job is run again

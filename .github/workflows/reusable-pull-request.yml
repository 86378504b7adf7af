# The gate, for other workflows to call, as tools/lib/init/pull-request.yml does. See docs/reference/workflows.md.
name: Reusable pull-request gate

on:
  workflow_call:
    # An input that action.yml has too means what it says there.
    inputs:
      suites: {type: string, default: kernlap.yml, description: "Files or patterns, separated by commas or lines"}
      platforms: {type: string, default: "", description: Only these platforms}
      variants: {type: string, default: "", description: Only these variants}
      tags: {type: string, default: "", description: Only the units that have one of these tags}
      axes: {type: string, default: "", description: "Axis overrides, such as shape=A,B; dtype=bf16"}
      pairs: {type: string, default: "", description: "The most pairs for a unit, if not 48"}
      max-shards: {type: string, default: "", description: The most jobs for each platform}
      job-limit: {type: string, default: "", description: "The longest job, such as 6h"}

      submodules: {type: string, default: "false", description: "true or recursive, as for actions/checkout"}
      lfs: {type: boolean, default: false, description: Give the benchmarks their Git LFS files}
      benchmarks: {type: boolean, default: false, description: Put kernlap's shipped benchmarks on PATH}

      threshold: {type: string, default: "", description: "The change that counts, where the suite sets none"}
      metrics: {type: string, default: "", description: "The metrics to gate, if not each row's first"}
      waivers: {type: string, default: .github/benchmark-waivers.yml, description: The waivers file. It need not exist}
      strict: {type: boolean, default: false, description: Fail on what cannot be decided too}
      comment: {type: boolean, default: true, description: Keep a comment on the pull request up to date}

      store: {type: string, default: "", description: "The store's git URL or none, if not the calling repository"}
      store-refs: {type: string, default: "", description: "Where the store's refs are, if not under refs/kernlap"}
      keep: {type: boolean, default: false, description: "Store the run as a trial. Grant contents: write too"}

      name: {type: string, default: kernlap, description: "Tells two calls, and their comments, apart"}
      release: {type: string, default: "", description: A release whose programs to use in place of building them}
      runner: {type: string, default: ubuntu-latest, description: The label for the jobs that measure nothing}
    secrets:
      secret-env: {required: false, description: "NAME=VALUE for the benchmarks, one a line. The values are masked"}
      checkout-token: {required: false, description: "Reads private submodules, or a private copy of kernlap"}
      store-token: {required: false, description: For a store in another repository}
    outputs:
      verdict:
        description: pass, inconclusive or fail; empty if nothing was judged
        value: ${{ jobs.gate.outputs.verdict }}

# The head is GitHub's trial merge, and the base is what that was merged into, so they differ by the pull request
# and by nothing else. Their folders' names are equally long, as a path's length can change a program's speed.
#
# reusable-nightly.yml says why kernlap is checked out, and why there is no `permissions` key at this level.
jobs:
  plan:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      base: ${{ steps.base.outputs.commit }}
      matrix: ${{ steps.plan.outputs.matrix }}
      count: ${{ steps.plan.outputs.count }}
      max-parallel: ${{ steps.plan.outputs.max-parallel }}
    steps:
      - name: Require kernlap's version
        if: ${{ !job.workflow_sha && !(vars.KERNLAP_REPOSITORY && vars.KERNLAP_REF) }}
        run: |
          echo "::error::kernlap: this runner does not say which kernlap was called; set the variables KERNLAP_REPOSITORY and KERNLAP_REF"
          exit 2
      - &check-out-kernlap
        name: Check out kernlap
        uses: actions/checkout@v7
        with:
          path: kernlap
          repository: ${{ job.workflow_repository || vars.KERNLAP_REPOSITORY }}
          ref: ${{ job.workflow_sha || vars.KERNLAP_REF }}
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: head
          fetch-depth: 2
          submodules: ${{ inputs.submodules }} # a suite may lie in one
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - id: base
        name: Find the base
        run: kernlap/.github/scripts/find-base head
        env:
          KERNLAP_QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ steps.base.outputs.commit }}
          submodules: ${{ inputs.submodules }}
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - id: plan
        uses: ./kernlap
        with:
          mode: plan
          retention-days: 7 # there is a run for each push
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          paired: true
          head-dir: head
          base-dir: base
          suites: ${{ inputs.suites }}
          platforms: ${{ inputs.platforms }}
          variants: ${{ inputs.variants }}
          tags: ${{ inputs.tags }}
          axes: ${{ inputs.axes }}
          pairs: ${{ inputs.pairs }}
          max-shards: ${{ inputs.max-shards }}
          job-limit: ${{ inputs.job-limit }}
          threshold: ${{ inputs.threshold }}
          metrics: ${{ inputs.metrics }}
          store: ${{ inputs.store }}
          store-refs: ${{ inputs.store-refs }}
          store-token: ${{ secrets.store-token }}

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
      contents: read # the pull request's code runs here, so this job can write nothing
    steps:
      - *check-out-kernlap
      - uses: actions/checkout@v7
        with:
          path: head
          submodules: ${{ inputs.submodules }}
          lfs: ${{ inputs.lfs }}
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ needs.plan.outputs.base }}
          submodules: ${{ inputs.submodules }}
          lfs: ${{ inputs.lfs }}
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - id: shard
        uses: ./kernlap
        with:
          mode: run
          retention-days: 7
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          base-dir: base
          shard: ${{ matrix.shard }}
          benchmarks: ${{ inputs.benchmarks }}
          secret-env: ${{ secrets.secret-env }}
      - name: Explain why kernlap did not start
        if: failure() && matrix.container && steps.shard.outcome == 'failure' && !steps.shard.outputs.plan
        run: >-
          [ -z "${KUBERNETES_SERVICE_HOST-}" ] ||
          echo "::error::kernlap: in Kubernetes mode a runner cannot load this workflow's action; see docs/guides/gpu-runners.md"

  gate: # zizmor: ignore[excessive-permissions] the caller decides whether it may comment, and store the run
    name: Performance gate # users' branch rules require this name
    needs: [plan, run]
    if: always() # GitHub would count a skipped check as passed
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 30
    outputs:
      verdict: ${{ steps.gate.outputs.verdict }}
    steps:
      - *check-out-kernlap
      - uses: actions/checkout@v7
        with:
          path: head
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ needs.plan.outputs.base }}
          persist-credentials: false
      - id: gate
        uses: ./kernlap
        with:
          mode: gate
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          base-dir: base
          waivers: ${{ inputs.waivers }}
          strict: ${{ inputs.strict }}
          comment: ${{ inputs.comment }}
          keep: ${{ inputs.keep }}
          store: ${{ inputs.store }}
          store-refs: ${{ inputs.store-refs }}
          store-token: ${{ secrets.store-token }}

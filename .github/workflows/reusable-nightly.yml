# The nightly, for other workflows to call, as tools/lib/init/nightly.yml does. See docs/reference/workflows.md.
name: Reusable nightly

on:
  workflow_call:
    # An input that action.yml has too means what it says there.
    inputs:
      suites: {type: string, default: kernlap.yml, description: "Files or patterns, separated by commas or lines"}
      platforms: {type: string, default: "", description: Only these platforms}
      variants: {type: string, default: "", description: Only these variants}
      tags: {type: string, default: "", description: Only the units that have one of these tags}
      axes: {type: string, default: "", description: "Axis overrides, such as shape=A,B; dtype=bf16"}
      only-lacking: {type: boolean, default: false, description: Run only what the last run lacks}
      trial: {type: boolean, default: false, description: "Keep the run, but never as a baseline"}
      max-shards: {type: string, default: "", description: The most jobs for each platform}
      job-limit: {type: string, default: "", description: "The longest job, such as 6h"}

      submodules: {type: string, default: "false", description: "true or recursive, as for actions/checkout"}
      lfs: {type: boolean, default: false, description: Give the benchmarks their Git LFS files}
      benchmarks: {type: boolean, default: false, description: Put kernlap's shipped benchmarks on PATH}

      compare: {type: string, default: "", description: "Judge by history, golden, fleet or none"}
      golden: {type: string, default: "", description: The golden file}
      threshold: {type: string, default: "", description: "The change that counts, where the suite sets none"}
      metrics: {type: string, default: "", description: "The metrics to gate, if not each row's first"}
      waivers: {type: string, default: .github/benchmark-waivers.yml, description: The waivers file. It need not exist}
      strict: {type: boolean, default: false, description: Fail on what cannot be decided too}

      confirm: {type: boolean, default: true, description: Measure each suspect against an older commit}
      confirm-time: {type: string, default: "", description: "How long that and bisecting may take, if not 1h"}
      bisect: {type: boolean, default: true, description: Find the commit behind each confirmed slowdown}
      issues: {type: boolean, default: true, description: Keep an issue for each culprit. Grant issues too}

      store: {type: string, default: "", description: "The store's git URL or none, if not the calling repository"}
      store-refs: {type: string, default: "", description: "Where the store's refs are, if not under refs/kernlap"}
      keep-months: {type: string, default: "", description: Prune the store to its latest month and this many more}
      post: {type: string, default: "", description: Also send the rows to this HTTP endpoint}
      dashboard: {type: boolean, default: false, description: Publish the dashboard. Grant pages and id-token too}

      name: {type: string, default: kernlap, description: Tells two calls in one workflow apart}
      release: {type: string, default: "", description: A release whose programs to use in place of building them}
      runner: {type: string, default: ubuntu-latest, description: The label for the jobs that measure nothing}
    secrets:
      secret-env: {required: false, description: "NAME=VALUE for the benchmarks, one a line. The values are masked"}
      checkout-token: {required: false, description: "Reads private submodules, or a private copy of kernlap"}
      store-token: {required: false, description: For a store in another repository}
      post-token: {required: false, description: The endpoint's bearer token}
      webhook: {required: false, description: The URL of a Slack-compatible webhook}
    outputs:
      verdict:
        description: pass, inconclusive or fail; empty if nothing was judged
        value: ${{ jobs.collect.outputs.verdict || jobs.verdict.outputs.verdict }}
      complete:
        description: true if every row is ok or skipped and every unit ended well
        value: ${{ jobs.collect.outputs.complete }}

# GitHub refuses the whole run if any job here, even a skipped one, names a permission that the caller did not grant.
# So jobs name only `contents`. One that needs more names none, and then has what the caller granted. A `permissions`
# key at this level would cut that off.
jobs:
  plan:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.plan.outputs.matrix }}
      count: ${{ steps.plan.outputs.count }}
      max-parallel: ${{ steps.plan.outputs.max-parallel }}
    steps:
      - name: Require kernlap's version
        if: ${{ !job.workflow_sha && !(vars.KERNLAP_REPOSITORY && vars.KERNLAP_REF) }}
        run: |
          echo "::error::kernlap: this runner does not say which kernlap was called; set the variables KERNLAP_REPOSITORY and KERNLAP_REF"
          exit 2
      # In a called workflow `uses: ./` means the workspace, so the action is checked out from this file's own commit.
      # It lies beside the caller's checkout, where no suite comes across it. The variables are for act.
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
          submodules: ${{ inputs.submodules }} # a suite may lie in one
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - id: plan
        uses: ./kernlap
        with:
          mode: plan
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          suites: ${{ inputs.suites }}
          platforms: ${{ inputs.platforms }}
          variants: ${{ inputs.variants }}
          tags: ${{ inputs.tags }}
          axes: ${{ inputs.axes }}
          only-lacking: ${{ inputs.only-lacking }}
          trial: ${{ inputs.trial }}
          max-shards: ${{ inputs.max-shards }}
          job-limit: ${{ inputs.job-limit }}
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
      contents: read # benchmarks run here, so this job can write nothing
    steps:
      - *check-out-kernlap
      - &check-out-for-measuring
        uses: actions/checkout@v7
        with:
          path: head
          submodules: ${{ inputs.submodules }}
          lfs: ${{ inputs.lfs }}
          token: ${{ secrets.checkout-token || github.token }}
          persist-credentials: false
      - id: shard
        uses: ./kernlap
        with:
          mode: run
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          shard: ${{ matrix.shard }}
          benchmarks: ${{ inputs.benchmarks }}
          secret-env: ${{ secrets.secret-env }}
      - name: Explain why kernlap did not start
        if: failure() && matrix.container && steps.shard.outcome == 'failure' && !steps.shard.outputs.plan
        run: >-
          [ -z "${KUBERNETES_SERVICE_HOST-}" ] ||
          echo "::error::kernlap: in Kubernetes mode a runner cannot load this workflow's action; see docs/guides/gpu-runners.md"

  # With no suspects this job gives the verdict and tells of it, and the next two are skipped.
  collect: # zizmor: ignore[excessive-permissions] it needs contents, and uses issues only if the caller grants that
    needs: [plan, run]
    if: always() # also after a failed, lost or cancelled shard
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 45
    outputs:
      verdict: ${{ steps.collect.outputs.verdict }}
      complete: ${{ steps.collect.outputs.complete }}
      matrix: ${{ steps.collect.outputs.matrix }}
      count: ${{ steps.collect.outputs.count }}
      max-parallel: ${{ steps.collect.outputs.max-parallel }}
    steps:
      - *check-out-kernlap
      # This is for the waivers and the golden file. It has no submodules, as a failure to fetch one would lose the night.
      - &check-out-for-judging
        uses: actions/checkout@v7
        with:
          path: head
          persist-credentials: false
      - id: collect
        uses: ./kernlap
        with:
          mode: collect # stores, accounts for every row, and judges against earlier nights
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          compare: ${{ inputs.compare }}
          golden: ${{ inputs.golden }}
          threshold: ${{ inputs.threshold }}
          metrics: ${{ inputs.metrics }}
          waivers: ${{ inputs.waivers }}
          strict: ${{ inputs.strict }}
          confirm: ${{ inputs.confirm }}
          confirm-time: ${{ inputs.confirm-time }}
          bisect: ${{ inputs.bisect }}
          issues: ${{ inputs.issues }}
          webhook: ${{ secrets.webhook }}
          store: ${{ inputs.store }}
          store-refs: ${{ inputs.store-refs }}
          store-token: ${{ secrets.store-token }}
          keep-months: ${{ inputs.keep-months }}
          post: ${{ inputs.post }}
          post-token: ${{ secrets.post-token }}

  inquire:
    needs: collect
    if: ${{ !cancelled() && needs.collect.outputs.count > 0 }} # also when collect is red for a lacking row
    continue-on-error: true # if it is lost, history's verdict stands, and that may be green
    strategy:
      fail-fast: false
      max-parallel: ${{ fromJSON(needs.collect.outputs.max-parallel) }}
      matrix: ${{ fromJSON(needs.collect.outputs.matrix) }}
    runs-on: ${{ matrix.runs-on }}
    container: ${{ matrix.container }} # zizmor: ignore[unpinned-images] the image is pinned in platforms.yml
    timeout-minutes: ${{ matrix.timeout-minutes }}
    permissions:
      contents: read # benchmarks run here too
    steps:
      - *check-out-kernlap
      - *check-out-for-measuring
      - uses: ./kernlap
        with:
          mode: inquire
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          shard: ${{ matrix.shard }}
          benchmarks: ${{ inputs.benchmarks }}
          secret-env: ${{ secrets.secret-env }}
          checkout-token: ${{ secrets.checkout-token }}

  verdict: # zizmor: ignore[excessive-permissions] it needs contents, and uses issues only if the caller grants that
    needs: [collect, inquire]
    if: always() && needs.collect.outputs.count > 0 # also after a lost or cancelled inquiry
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 45
    outputs:
      verdict: ${{ steps.verdict.outputs.verdict }}
    steps:
      - *check-out-kernlap
      - *check-out-for-judging
      - id: verdict
        uses: ./kernlap
        with:
          mode: verdict
          name: ${{ inputs.name }}
          release: ${{ inputs.release }}
          head-dir: head
          threshold: ${{ inputs.threshold }}
          metrics: ${{ inputs.metrics }}
          waivers: ${{ inputs.waivers }}
          strict: ${{ inputs.strict }}
          issues: ${{ inputs.issues }}
          webhook: ${{ secrets.webhook }}
          store: ${{ inputs.store }}
          store-refs: ${{ inputs.store-refs }}
          store-token: ${{ secrets.store-token }}

  dashboard: # zizmor: ignore[excessive-permissions] only a caller that wants it grants pages and id-token
    needs: [collect, verdict]
    if: always() && inputs.dashboard # a bad night is when it is needed most
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 30
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    env:
      SITE_ARTIFACT: github-pages-${{ github.run_attempt }} # Pages refuses a re-run's second artifact of one name
    steps:
      - *check-out-kernlap
      - *check-out-for-judging
      - id: build
        uses: ./kernlap
        with:
          mode: dashboard
          release: ${{ inputs.release }}
          head-dir: head
          threshold: ${{ inputs.threshold }}
          metrics: ${{ inputs.metrics }}
          waivers: ${{ inputs.waivers }}
          store: ${{ inputs.store }}
          store-refs: ${{ inputs.store-refs }}
          store-token: ${{ secrets.store-token }}
      - uses: actions/upload-pages-artifact@v5
        with:
          name: ${{ env.SITE_ARTIFACT }}
          path: ${{ steps.build.outputs.site }}
      - name: Look for an earlier deployment of this commit
        run: kernlap/.github/scripts/check-pages
        env:
          KERNLAP_JOB_TOKEN: ${{ github.token }}
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: ${{ env.SITE_ARTIFACT }}

name: kernlap
description: Plans a benchmark suite into shards, runs one, or stores and judges the results.
branding: {icon: activity, color: green}

inputs:
  mode:
    description: "The job that this is: plan, run, collect, inquire, verdict, gate or dashboard."
    required: true
  name:
    description: The start of the artifacts' names. Give each use of kernlap in one workflow its own.
    default: kernlap
  bin-dir:
    description: A folder that already has the tools, and perhaps the shipped benchmarks.
    default: ""
  release:
    description: >-
      A release whose programs to use in place of building them: the URL of its files, and then
      @sha256:DIGEST to pin them. The release's notes give the whole value.
    default: ""
  suites:
    description: "plan: the suite files, separated by commas or lines. Patterns such as bench/*.yml work."
    default: ""
  platforms:
    description: "plan: only these platforms, separated by commas."
    default: ""
  variants:
    description: "plan: only these variants, separated by commas."
    default: ""
  tags:
    description: "plan: only the units that have one of these tags."
    default: ""
  axes:
    description: "plan: axis overrides such as shape=A,B, separated by semicolons or lines."
    default: ""
  max-shards:
    description: "plan: balance each platform's units over this many shards."
    default: ""
  job-limit:
    description: "plan: every platform's job limit, such as 6h."
    default: ""
  earlier-steps:
    description: "plan: what a job's timeout allows for its steps before the shard, if not half the job limit."
    default: ""
  only-lacking:
    description: "plan: true to run only the units whose latest run in the store lacks rows."
    default: "false"
  trial:
    description: "plan: true to keep the run, but never as a baseline."
    default: "false"
  strict:
    description: "plan: true to fail on a warning. collect, verdict, gate: true to fail on what cannot be decided too."
    default: "false"
  paired:
    description: "plan: true to measure a base and a head side by side."
    default: "false"
  pairs:
    description: "plan: the pairs to plan for a unit, and the most that it gets. By default 12 and 48."
    default: ""
  head-dir:
    description: The folder that paths and commands start from, if not the workspace.
    default: ""
  base-dir:
    description: "plan, run, gate: the folder of the base's checkout."
    default: ""
  base-env:
    description: "run: NAME=VALUE for the base of a paired run, one a line."
    default: ""
  head-env:
    description: "run: NAME=VALUE for the head of a paired run, one a line."
    default: ""
  secret-env:
    description: "run, inquire: NAME=VALUE for the benchmarks, one a line, or from NAME<<END to END. The values are masked."
    default: ""
  compare:
    description: "collect, gate: judge by history, golden, fleet, pairs or none. By default, what the other inputs suggest."
    default: ""
  golden:
    description: "collect, gate: the golden file, or a fleet's baseline."
    default: ""
  rules:
    description: "collect: SuperBench's rules, for a fleet."
    default: ""
  threshold:
    description: "all but run and inquire: the change that counts, such as 5%, where the suite sets none."
    default: ""
  metrics:
    description: "all but run and inquire: the metrics to gate, if not each row's first."
    default: ""
  waivers:
    description: "collect, verdict, gate, dashboard: the waivers file. It need not exist."
    default: ""
  confirm:
    description: "collect: true to leave the verdict on suspects to later jobs, in the modes inquire and verdict."
    default: "false"
  confirm-time:
    description: "collect: how long those may measure, such as 30m. By default 1h."
    default: ""
  bisect:
    description: "collect: false to confirm a slowdown without looking for its commit."
    default: "true"
  checkout-token:
    description: "inquire: reads the repository's older commits and their submodules. By default the job's own."
    default: ""
  issues:
    description: "collect, verdict: true to keep an issue for each culprit or set of broken rows. That needs issues: write."
    default: "false"
  webhook:
    description: "collect, verdict: the URL of a Slack-compatible webhook, from a secret."
    default: ""
  comment:
    description: "gate: false to leave no comment on the pull request."
    default: "true"
  keep:
    description: "gate: true to store the run too, as a trial. That needs contents: write."
    default: "false"
  shard:
    description: "run, inquire: the shard's id, from the matrix."
    default: ""
  benchmarks:
    description: "run, inquire: true to put the shipped benchmarks on PATH, building them if need be."
    default: "false"
  send-every:
    description: "run, inquire: the minutes between two snapshots of the results, which are what a dead machine loses."
    default: "3"
  retention-days:
    description: "plan, run, collect, inquire: how long artifacts are kept; 0 for as long as the repository allows."
    default: "14"
  store:
    description: "all but run and inquire: the store's git URL or path, or none. By default, this repository."
    default: ""
  store-refs:
    description: "all but run and inquire: where the store's refs are, if not under refs/kernlap."
    default: ""
  store-token:
    description: "all but run and inquire: the store's token. By default the job's own, for a store on this GitHub server."
    default: ""
  keep-months:
    description: "collect: afterwards remove from the store all but its latest month and this many before it."
    default: ""
  post:
    description: "collect: also send the rows to this HTTP endpoint."
    default: ""
  post-token:
    description: "collect: the endpoint's bearer token."
    default: ""

outputs:
  matrix:
    description: "plan, collect: the matrix of the jobs that run or inquire, for fromJSON."
    value: ${{ steps.plan.outputs.matrix || steps.compare.outputs.matrix }}
  count:
    description: "plan, collect: the number of those jobs. Guard the fan-out on it, as an empty matrix is an error."
    value: ${{ steps.plan.outputs.count || steps.compare.outputs.count || '0' }}
  max-parallel:
    description: "plan, collect: the value for strategy.max-parallel."
    value: ${{ steps.plan.outputs.max-parallel || steps.compare.outputs.max-parallel }}
  complete:
    description: "collect: true if every row is ok or skipped and every unit ended well."
    value: ${{ steps.judge.outputs.complete }}
  expected:
    description: "collect: the number of expected rows."
    value: ${{ steps.judge.outputs.expected }}
  lacking:
    description: "collect: the number of rows that are neither ok nor skipped."
    value: ${{ steps.judge.outputs.lacking }}
  verdict:
    description: "collect, verdict, gate: pass, inconclusive or fail. Empty if collect has left it to an inquiry."
    value: ${{ steps.compare.outputs.verdict }}
  site:
    description: "dashboard: the site's folder."
    value: ${{ steps.prepare.outputs.folder }}/site
  report:
    description: "collect, verdict, gate: the path of the verdict's report, in Markdown."
    value: ${{ steps.prepare.outputs.folder }}/report.md
  plan:
    description: The plan's path, for later steps of this job.
    value: ${{ steps.prepare.outputs.folder }}/plan/plan.json
  results:
    description: "run, collect, verdict: the results folder's path."
    value: ${{ steps.prepare.outputs.folder }}/results
  bin-dir:
    description: The folder of the tools that this job used.
    value: ${{ steps.tools.outputs.bin-dir }}

# Inputs reach the scripts only through env. An expression inside a script would be parsed as shell.
runs:
  using: composite
  steps:
    - id: prepare
      name: Check the inputs
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/prepare"
      env:
        KERNLAP_MODE: ${{ inputs.mode }}
        KERNLAP_NAME: ${{ inputs.name }}
        KERNLAP_SUITES: ${{ inputs.suites }}
        KERNLAP_SHARD: ${{ inputs.shard }}
        KERNLAP_SEND_EVERY: ${{ inputs.send-every }}
        KERNLAP_RETENTION_DAYS: ${{ inputs.retention-days }}

    # By a pattern, so that its absence reaches our own message.
    - id: fetch-plan
      name: Fetch the plan
      if: inputs.mode != 'plan' && inputs.mode != 'dashboard'
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-plan
        merge-multiple: true
        path: ${{ steps.prepare.outputs.folder }}/plan

    - name: Fetch the plan again
      if: steps.fetch-plan.outcome == 'failure'
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-plan
        merge-multiple: true
        path: ${{ steps.prepare.outputs.folder }}/plan

    - id: tools
      name: Find the tools
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/find-tools"
      env:
        KERNLAP_MODE: ${{ inputs.mode }}
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ inputs.bin-dir }}
        KERNLAP_RELEASE: ${{ inputs.release }}
        KERNLAP_BENCHMARKS: ${{ inputs.benchmarks }}

    - id: plan
      name: Plan
      if: inputs.mode == 'plan'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/plan"
      env:
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_SUITES: ${{ inputs.suites }}
        KERNLAP_PLATFORMS: ${{ inputs.platforms }}
        KERNLAP_VARIANTS: ${{ inputs.variants }}
        KERNLAP_TAGS: ${{ inputs.tags }}
        KERNLAP_AXES: ${{ inputs.axes }}
        KERNLAP_MAX_SHARDS: ${{ inputs.max-shards }}
        KERNLAP_JOB_LIMIT: ${{ inputs.job-limit }}
        KERNLAP_EARLIER_STEPS: ${{ inputs.earlier-steps }}
        KERNLAP_ONLY_LACKING: ${{ inputs.only-lacking }}
        KERNLAP_TRIAL: ${{ inputs.trial }}
        KERNLAP_STRICT: ${{ inputs.strict }}
        KERNLAP_PAIRED: ${{ inputs.paired }}
        KERNLAP_PAIRS: ${{ inputs.pairs }}
        KERNLAP_METRICS: ${{ inputs.metrics }}
        KERNLAP_THRESHOLD: ${{ inputs.threshold }}
        KERNLAP_HEAD_DIR: ${{ inputs.head-dir }}
        KERNLAP_BASE_DIR: ${{ inputs.base-dir }}
        KERNLAP_STORE: ${{ inputs.store }}
        KERNLAP_STORE_REFS: ${{ inputs.store-refs }}
        KERNLAP_STORE_TOKEN: ${{ inputs.store-token }}
        KERNLAP_JOB_TOKEN: ${{ github.token }}

    - name: Hand on the plan
      if: inputs.mode == 'plan'
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-plan
        path: ${{ steps.prepare.outputs.folder }}/plan
        overwrite: true # when all jobs are run again
        if-no-files-found: error
        retention-days: ${{ inputs.retention-days }}

    - id: inquiry
      name: Fetch the inquiry
      if: inputs.mode == 'inquire' || inputs.mode == 'verdict'
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-inquiry
        merge-multiple: true
        path: ${{ steps.prepare.outputs.folder }}/inquiry

    - name: Fetch the inquiry again
      if: steps.inquiry.outcome == 'failure'
      continue-on-error: true # history alone can still give a verdict
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-inquiry
        merge-multiple: true
        path: ${{ steps.prepare.outputs.folder }}/inquiry

    - id: answers
      name: Fetch the answers
      if: inputs.mode == 'verdict'
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ inputs.name }}-answers-*
        path: ${{ steps.prepare.outputs.folder }}/answers

    - name: Fetch the answers that did not come that way
      if: inputs.mode == 'verdict'
      continue-on-error: true # for those that do not arrive, history's verdict stands
      uses: actions/github-script@v8
      with:
        github-token: unused
        script: await require(`${process.env.KERNLAP_SCRIPTS}/journals/receive.cjs`)()
      env:
        NODE_USE_ENV_PROXY: "1"
        KERNLAP_SCRIPTS: ${{ steps.prepare.outputs.scripts }}
        KERNLAP_PREFIX: ${{ inputs.name }}-answers-
        KERNLAP_INTO: ${{ steps.prepare.outputs.folder }}/answers
        KERNLAP_IS_DOWNLOADED: ${{ steps.answers.outcome == 'success' }}

    # Every shard's, to judge them; or in a shard that is run again, its own, to resume.
    - id: results
      name: Fetch the results
      if: steps.prepare.outputs.results-prefix
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ steps.prepare.outputs.results-prefix }}*
        merge-multiple: ${{ inputs.mode == 'run' }}
        path: ${{ steps.prepare.outputs.folder }}/results

    - id: results-again
      name: Fetch the results again
      if: steps.results.outcome == 'failure'
      continue-on-error: true
      uses: actions/download-artifact@v8
      with:
        pattern: ${{ steps.prepare.outputs.results-prefix }}*
        merge-multiple: ${{ inputs.mode == 'run' }}
        path: ${{ steps.prepare.outputs.folder }}/results

    - id: snapshots
      name: Fetch the results that did not come that way
      if: steps.prepare.outputs.results-prefix
      # What did arrive is stored, and the rest is named as missing. But a verdict must not miss rows that are stored.
      continue-on-error: ${{ inputs.mode != 'verdict' }}
      uses: actions/github-script@v8
      with:
        github-token: unused
        script: await require(`${process.env.KERNLAP_SCRIPTS}/journals/receive.cjs`)()
      env:
        NODE_USE_ENV_PROXY: "1"
        KERNLAP_SCRIPTS: ${{ steps.prepare.outputs.scripts }}
        KERNLAP_PREFIX: ${{ steps.prepare.outputs.results-prefix }}
        KERNLAP_INTO: ${{ steps.prepare.outputs.folder }}/results
        KERNLAP_IS_DOWNLOADED: ${{ steps.results.outcome == 'success' || steps.results-again.outcome == 'success' }}

    # No always(), or a cancelled run would not signal it.
    - id: measure
      name: Run the shard
      if: inputs.mode == 'run' || inputs.mode == 'inquire'
      uses: actions/github-script@v8
      with:
        github-token: unused
        script: await require(`${process.env.KERNLAP_SCRIPTS}/journals/measure.cjs`)()
      env:
        NODE_USE_ENV_PROXY: "1"
        KERNLAP_SCRIPTS: ${{ steps.prepare.outputs.scripts }}
        KERNLAP_MODE: ${{ inputs.mode }}
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_OUT: ${{ steps.prepare.outputs.out }}
        KERNLAP_ARTIFACT: ${{ steps.prepare.outputs.artifact }}
        KERNLAP_SEND_EVERY: ${{ inputs.send-every }}
        KERNLAP_RETENTION_DAYS: ${{ inputs.retention-days }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_BENCHMARK_PATH: ${{ steps.tools.outputs.benchmark-path }}
        KERNLAP_HEAD_DIR: ${{ inputs.head-dir }}
        KERNLAP_BASE_DIR: ${{ inputs.base-dir }}
        KERNLAP_HEAD_ENV: ${{ inputs.head-env }}
        KERNLAP_BASE_ENV: ${{ inputs.base-env }}
        KERNLAP_SECRET_ENV: ${{ inputs.secret-env }}
        KERNLAP_SHARD: ${{ inputs.shard }}
        KERNLAP_CHECKOUT_TOKEN: ${{ inputs.mode == 'inquire' && (inputs.checkout-token || github.token) || '' }}

    - name: Hand on the results, with the logs and the units' files
      if: always() && steps.prepare.outputs.artifact
      continue-on-error: ${{ steps.measure.outputs.is-sent == 'true' }} # then no measurement depends on it
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ steps.prepare.outputs.out }}
        retention-days: ${{ inputs.retention-days }}

    - id: store
      name: Store
      if: inputs.mode == 'collect' || (inputs.mode == 'gate' && inputs.keep == 'true')
      continue-on-error: ${{ inputs.mode == 'gate' }} # a fork's token cannot, and the gate's status is its verdict
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/store"
      env:
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_STORE: ${{ inputs.store }}
        KERNLAP_STORE_REFS: ${{ inputs.store-refs }}
        KERNLAP_STORE_TOKEN: ${{ inputs.store-token }}
        KERNLAP_JOB_TOKEN: ${{ github.token }}
        KERNLAP_POST: ${{ inputs.post }}
        KERNLAP_POST_TOKEN: ${{ inputs.post-token }}

    - id: judge
      name: Account for every row
      if: always() && inputs.mode == 'collect' && steps.tools.outcome == 'success'
      shell: bash
      run: >-
        exec "$KERNLAP_BIN_DIR/expand-expected"
        --plan "$KERNLAP_FOLDER/plan/plan.json" --results "$KERNLAP_FOLDER/results"
      env:
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}

    - id: compare
      name: Judge
      if: >-
        always() && steps.tools.outcome == 'success' &&
        (inputs.mode == 'gate' || (inputs.mode == 'collect' && steps.judge.outputs.measured > 0) ||
        (inputs.mode == 'verdict' && steps.snapshots.outcome == 'success'))
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/compare"
      env:
        KERNLAP_MODE: ${{ inputs.mode }}
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_COMPARE: ${{ inputs.compare }}
        KERNLAP_KEEP: ${{ inputs.keep }}
        KERNLAP_IS_STORED: ${{ steps.store.outcome == 'success' }}
        KERNLAP_CONFIRM: ${{ inputs.confirm }}
        KERNLAP_CONFIRM_TIME: ${{ inputs.confirm-time }}
        KERNLAP_BISECT: ${{ inputs.bisect }}
        KERNLAP_GOLDEN: ${{ inputs.golden }}
        KERNLAP_RULES: ${{ inputs.rules }}
        KERNLAP_THRESHOLD: ${{ inputs.threshold }}
        KERNLAP_METRICS: ${{ inputs.metrics }}
        KERNLAP_WAIVERS: ${{ inputs.waivers }}
        KERNLAP_STRICT: ${{ inputs.strict }}
        KERNLAP_HEAD_DIR: ${{ inputs.head-dir }}
        KERNLAP_BASE_DIR: ${{ inputs.base-dir }}
        KERNLAP_STORE: ${{ inputs.store }}
        KERNLAP_STORE_REFS: ${{ inputs.store-refs }}
        KERNLAP_STORE_TOKEN: ${{ inputs.store-token }}
        KERNLAP_JOB_TOKEN: ${{ github.token }}

    - name: Hand on the inquiry
      if: always() && steps.compare.outputs.count > 0
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.name }}-inquiry
        path: ${{ steps.prepare.outputs.folder }}/inquiry
        overwrite: true # when the job is run again
        if-no-files-found: error
        retention-days: ${{ inputs.retention-days }}

    # Whichever job gives the verdict also tells of it.
    - name: Tell
      if: >-
        always() && steps.tools.outcome == 'success' && (inputs.mode == 'verdict' ||
        (inputs.mode == 'collect' && steps.store.outcome == 'success' && !(steps.compare.outputs.count > 0)))
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/tell"
      env:
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_ISSUES: ${{ inputs.issues }}
        KERNLAP_WEBHOOK: ${{ inputs.webhook }}
        KERNLAP_STORE: ${{ inputs.store }}
        KERNLAP_STORE_REFS: ${{ inputs.store-refs }}
        KERNLAP_STORE_TOKEN: ${{ inputs.store-token }}
        KERNLAP_JOB_TOKEN: ${{ github.token }}

    - name: Prune the store
      if: ${{ !cancelled() && inputs.mode == 'collect' && inputs.keep-months != '' && steps.store.outcome == 'success' }}
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/prune"
      env:
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_KEEP_MONTHS: ${{ inputs.keep-months }}
        KERNLAP_STORE: ${{ inputs.store }}
        KERNLAP_STORE_REFS: ${{ inputs.store-refs }}
        KERNLAP_STORE_TOKEN: ${{ inputs.store-token }}
        KERNLAP_JOB_TOKEN: ${{ github.token }}

    - name: Comment
      if: always() && inputs.mode == 'gate' && steps.tools.outcome == 'success' && github.event.pull_request.number
      continue-on-error: true # the job's status is the verdict, and nothing else
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/comment"
      env:
        KERNLAP_NAME: ${{ inputs.name }}
        KERNLAP_COMMENT: ${{ inputs.comment }}
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_HEAD_COMMIT: ${{ github.event.pull_request.head.sha }}
        GITHUB_TOKEN: ${{ github.token }}

    - name: Build the dashboard
      if: inputs.mode == 'dashboard'
      shell: bash
      run: exec "$GITHUB_ACTION_PATH/.github/scripts/dashboard"
      env:
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}
        KERNLAP_BIN_DIR: ${{ steps.tools.outputs.bin-dir }}
        KERNLAP_THRESHOLD: ${{ inputs.threshold }}
        KERNLAP_METRICS: ${{ inputs.metrics }}
        KERNLAP_WAIVERS: ${{ inputs.waivers }}
        KERNLAP_HEAD_DIR: ${{ inputs.head-dir }}
        KERNLAP_STORE: ${{ inputs.store }}
        KERNLAP_STORE_REFS: ${{ inputs.store-refs }}
        KERNLAP_STORE_TOKEN: ${{ inputs.store-token }}
        KERNLAP_JOB_TOKEN: ${{ github.token }}

    # In a container we may be root, and the runner's own user must be able to empty its temporary folder.
    - name: Let the runner tidy up
      if: always() && job.container.id && steps.prepare.outcome == 'success'
      shell: bash
      run: chmod -R a+rwX "$KERNLAP_FOLDER"
      env:
        KERNLAP_FOLDER: ${{ steps.prepare.outputs.folder }}

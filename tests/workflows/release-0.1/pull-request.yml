# To use this in your repository: copy it, change each `uses: ./head` to the kernlap repository and a commit of
# it, and set the values under `env`. Then make "Performance gate" a required check.
name: Pull request benchmarks

on: pull_request

env:
  SUITES: .github/benchmarks.yml
  TAGS: pull-request # only the units with one of these tags; empty for all
  PLATFORMS: ""
  WAIVERS: .github/benchmark-waivers.yml # it need not exist
  RELEASE: "" # from the notes of a kernlap release, to use its programs; empty to build them

permissions: {}

concurrency:
  group: benchmarks-${{ github.ref }}
  cancel-in-progress: true

# The head is GitHub's trial merge, and the base is that merge's first parent, so they differ by the pull request
# and by nothing else. Their folders' names are equally long, as a path's length can change a program's speed.
jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    outputs:
      base: ${{ steps.base.outputs.commit }}
      matrix: ${{ steps.plan.outputs.matrix }}
      count: ${{ steps.plan.outputs.count }}
      max-parallel: ${{ steps.plan.outputs.max-parallel }}
    steps:
      - uses: actions/checkout@v7
        with:
          path: head
          fetch-depth: 2
          persist-credentials: false
      - id: base
        name: Find the base
        run: |
          commit=$(git -C head rev-parse HEAD^1)
          echo "commit=$commit" >>"$GITHUB_OUTPUT"
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ steps.base.outputs.commit }}
          persist-credentials: false
      - id: plan
        uses: ./head
        with:
          mode: plan
          release: ${{ env.RELEASE }}
          paired: true
          head-dir: head
          base-dir: base
          suites: ${{ env.SUITES }}
          tags: ${{ env.TAGS }}
          platforms: ${{ env.PLATFORMS }}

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
      - uses: actions/checkout@v7
        with:
          path: head
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ needs.plan.outputs.base }}
          persist-credentials: false
      # Build in the suite's `setup`, which runs once in each folder.
      - uses: ./head
        with:
          mode: run
          release: ${{ env.RELEASE }}
          shard: ${{ matrix.shard }}
          head-dir: head
          base-dir: base

  gate:
    name: Performance gate
    needs: [plan, run]
    if: always() # GitHub would count a skipped check as passed
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # for the comment; a fork gets only the summary
    steps:
      - uses: actions/checkout@v7
        with:
          path: head
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: base
          ref: ${{ needs.plan.outputs.base }}
          persist-credentials: false
      - uses: ./head
        with:
          mode: gate
          release: ${{ env.RELEASE }}
          head-dir: head
          base-dir: base
          waivers: ${{ env.WAIVERS }}

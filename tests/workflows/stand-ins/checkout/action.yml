name: checkout stand-in
description: A shallow, detached checkout of $STAND_IN_ORIGIN, as GitHub's makes. act's own copies the whole history.
inputs:
  path: {description: A folder in the workspace, default: .}
  ref: {description: A commit, default: ""}
  fetch-depth: {description: How many commits, default: "1"}
  persist-credentials: {description: Not used, default: "true"}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        git init --quiet "$TARGET"
        git -C "$TARGET" fetch --quiet --depth "$DEPTH" "file://$STAND_IN_ORIGIN" "${COMMIT:-$GITHUB_SHA}"
        git -C "$TARGET" checkout --quiet --detach FETCH_HEAD
      env:
        TARGET: ${{ inputs.path }}
        COMMIT: ${{ inputs.ref }}
        DEPTH: ${{ inputs.fetch-depth }}

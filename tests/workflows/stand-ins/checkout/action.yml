name: checkout stand-in
description: A shallow, detached checkout, as GitHub's makes. act's own copies the whole history.
inputs:
  repository: {description: A folder in $STAND_IN_REPOSITORIES; by default $STAND_IN_ORIGIN, default: ""}
  path: {description: A folder in the workspace, default: .}
  ref: {description: A commit or a tag, default: ""}
  fetch-depth: {description: How many commits, default: "1"}
  submodules: {description: true or recursive, default: "false"}
  lfs: {description: Only noted as stand-in.lfs in the checkout's configuration, default: "false"}
  token: {description: Not used, default: ""}
  persist-credentials: {description: Not used, default: "true"}
runs:
  using: composite
  steps:
    - shell: bash
      run: exec "$GITHUB_ACTION_PATH/check-out"
      env:
        REPOSITORY: ${{ inputs.repository }}
        TARGET: ${{ inputs.path }}
        COMMIT: ${{ inputs.ref }}
        DEPTH: ${{ inputs.fetch-depth }}
        SUBMODULES: ${{ inputs.submodules }}
        LFS: ${{ inputs.lfs }}

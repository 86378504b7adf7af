name: download-artifact stand-in
description: Copies folders from $STAND_IN_ARTIFACTS, under GitHub's rules.
inputs:
  pattern: {description: The artifacts' names, required: true}
  path: {description: A folder, required: true}
  merge-multiple: {description: Put them all in that folder, default: "false"}
runs:
  using: composite
  steps:
    - shell: bash
      run: exec "$GITHUB_ACTION_PATH/download"
      env:
        PATTERN: ${{ inputs.pattern }}
        TARGET: ${{ inputs.path }}
        MERGE: ${{ inputs.merge-multiple }}

name: upload-artifact stand-in
description: Copies a folder to $STAND_IN_ARTIFACTS, under GitHub's rules.
inputs:
  name: {description: The artifact's name, required: true}
  path: {description: A folder, required: true}
  overwrite: {description: Replace an artifact of that name, default: "false"}
  if-no-files-found: {description: warn or error, default: warn}
  retention-days: {description: Not used, default: ""}
runs:
  using: composite
  steps:
    - shell: bash
      run: exec "$GITHUB_ACTION_PATH/upload"
      env:
        NAME: ${{ inputs.name }}
        SOURCE: ${{ inputs.path }}
        OVERWRITE: ${{ inputs.overwrite }}
        IF_EMPTY: ${{ inputs.if-no-files-found }}

name: deploy-pages stand-in
description: Copies the uploaded site to $SCRATCH/pages.
inputs:
  artifact_name: {description: The site's artifact, default: github-pages}
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -RT "$STAND_IN_ARTIFACTS/$NAME" "$SCRATCH/pages"
      env:
        NAME: ${{ inputs.artifact_name }}

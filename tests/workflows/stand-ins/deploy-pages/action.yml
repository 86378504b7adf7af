name: deploy-pages stand-in
description: Copies the uploaded site to $SCRATCH/pages.
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -R "$STAND_IN_ARTIFACTS/github-pages" "$SCRATCH/pages"

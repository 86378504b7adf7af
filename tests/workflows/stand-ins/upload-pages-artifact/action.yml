name: upload-pages-artifact stand-in
description: Copies a site to $STAND_IN_ARTIFACTS.
inputs:
  path: {description: The site's folder, required: true}
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -R "$SITE" "$STAND_IN_ARTIFACTS/github-pages"
      env:
        SITE: ${{ inputs.path }}

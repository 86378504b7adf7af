name: upload-pages-artifact stand-in
description: Copies a site to $STAND_IN_ARTIFACTS, unless one of that name is there.
inputs:
  name: {description: The artifact's name, default: github-pages}
  path: {description: The site's folder, required: true}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        mkdir "$STAND_IN_ARTIFACTS/$NAME"
        cp -RT "$SITE" "$STAND_IN_ARTIFACTS/$NAME"
      env:
        NAME: ${{ inputs.name }}
        SITE: ${{ inputs.path }}

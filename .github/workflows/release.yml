# Publishes kernlap itself. Raise VERSION in the Makefile, and push a tag that is "v" and that version.
name: Release

on:
  push:
    tags: ["v[0-9]+.*"]

permissions: {}

concurrency:
  group: release-${{ github.ref }}

jobs:
  package:
    strategy:
      matrix:
        runner: [ubuntu-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 45
    permissions:
      contents: read
    # An old system, because the tarball runs only where glibc is at least as new.
    container:
      image: debian:12 # zizmor: ignore[unpinned-images] the bundled libraries should have Debian's security updates
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Check the tag
        run: |
          grep -qxF "VERSION := ${GITHUB_REF_NAME#v}" Makefile || {
            echo "::error::the tag is $GITHUB_REF_NAME, but the Makefile has $(grep '^VERSION' Makefile)"
            exit 1
          }
      - name: Build
        run: |
          tools/scripts/install-packages make
          make setup dist deb DEBEMAIL="$GITHUB_REPOSITORY_OWNER@users.noreply.github.com"
          mkdir build/release
          mv build/kernlap-*.tar.gz build/kernlap_*.deb build/release
      - name: Run a suite from the tarball
        working-directory: ${{ runner.temp }}
        run: |
          tar -xf "$GITHUB_WORKSPACE"/build/release/kernlap-*.tar.gz
          PATH=$(realpath kernlap-*/bin):$PATH
          compute-matrix "$(find-suite linattn)" --platform cpu --out plan.json >/dev/null
          run-shard --plan plan.json --shard all --out results
          upload-results --plan plan.json --results results --store store
      - uses: actions/upload-artifact@v7
        with:
          name: packages-${{ matrix.runner }}
          path: build/release
          overwrite: true # when the job is run again
          if-no-files-found: error

  publish:
    needs: package
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: write # to make the release; nothing is built or run with it
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: packages-*
          merge-multiple: true
          path: release
      - name: Publish
        working-directory: release
        run: ../.github/scripts/publish-release
        env:
          GH_TOKEN: ${{ github.token }}

name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions: {}

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    # Debian 12 fixes the linters' versions. The workflow tests make namespaces, which needs the rest.
    container:
      image: debian:12 # zizmor: ignore[unpinned-images] it should take Debian's security updates
      options: --cap-add SYS_ADMIN --cap-add NET_ADMIN --cap-add SYS_PTRACE --security-opt apparmor=unconfined
    steps:
      - name: Install what the checkout and micromamba need
        run: apt-get update && apt-get install -y --no-install-recommends bzip2 ca-certificates curl git
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v3
        with:
          init-shell: none
      - name: Install CUDA's compiler, cuBLAS and NCCL, for the compile check
        run: >-
          micromamba create --yes --quiet --prefix /opt/cuda --channel conda-forge
          cuda-version=13.0 cuda-nvcc-impl cuda-cudart-static libcublas-dev nccl
      - run: .ci/run
        env:
          NVCC: /opt/cuda/bin/nvcc
          NVCC_APPEND_FLAGS: -I/opt/cuda/include -L/opt/cuda/lib # NCCL is outside the toolkit's own folders
      - run: make --keep-going test-install test-libgit2

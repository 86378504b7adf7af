# What kernlap's own pull requests must not slow. Each side builds and runs its own kernels.
suite: linattn-gate
setup: |
  rm -f build/bin/kernlap-cpu
  make --jobs "$(nproc)" build/bin/kernlap-cpu CODE_PADDING="$KERNLAP_BUILD"
setup-estimate: 2m
command: [build/bin/kernlap-cpu, linattn, --variant, "${variant}", --shape, "${shape}", --threads, "1", --max-time, 200ms]
rows: ["${variant}", "${variant}-bwd"]
axes:
  shape: [B2_T512_H4_D64]
estimate: 3s
variants:
  - {name: vanilla_linear_attn, tags: [pull-request]}
  - {name: kda, tags: [pull-request]}
  - simple_gla
  - delta_rule

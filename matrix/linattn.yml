# Nine linear-attention variants. Seven are trainable, and owe a -bwd row too: 16 rows at each shape.
suite: linattn
command: ["kernlap-${backend}", linattn, --variant, "${variant}", --shape, "${shape}"]
rows: ["${variant}", "${variant}-bwd"]
axes:
  shape:
    - B1_T8192_H96_D128
    - B2_T16384_H16_D128
    - B4_T2048_H16_D128
    - B4_T4096_H64_D128
    - B8_T2048_H32_D256
    - B8_T1024_H8_D64
estimate: 5m
timeout: 30m

variants:
  - vanilla_linear_attn
  - simple_gla
  - retention
  - full_gla
  - delta_rule
  - gated_delta_rule
  - kda
  - name: kda_fused
    rows: ["${variant}"]
  - name: kda_varlen
    rows: ["${variant}"]
    axes:
      shape:
        - fixed_T8192_H96_D128
        - fixed_T8192_H64_D128
        - ragged_T8192_H96_D128
        - ragged_T8192_H64_D128
        - uniform_T8192_H96_D128
        - uniform_T8192_H64_D128
    platforms:
      cpu:
        axes: {shape: [ragged_T512_H4_D64]}

platforms:
  # The health command copies memory and multiplies tiles, and checks both.
  h100:
    health: ["kernlap-${backend}", roofline, --check]
  b200:
    health: ["kernlap-${backend}", roofline, --check]
  mi350x:
    health: ["kernlap-${backend}", roofline, --check]
  cpu:
    axes: {shape: [B2_T512_H4_D64]}
    estimate: 2s
    timeout: 2m

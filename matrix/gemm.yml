# The machine's own limits: matrix products by precision, six BLAS functions, launch latency and memory bandwidth.
# What a device lacks is reported by the benchmark, as a skipped row with its reason.
suite: gemm
# A GPU takes seconds to settle at its power limit, and one product without tensor cores takes about 0.2 s.
command: ["kernlap-${backend}", gemm, --variant, "${variant}", --shape, "${shape}", --max-time, 10s]
estimate: 10s
timeout: 15m

variants:
  - &precision
    name: fp64
    axes: {shape: [M16384_N16384_K16384]}
    estimate: 1m
    platforms:
      cpu:
        command: [kernlap-cpu, gemm, --variant, "${variant}", --shape, "${shape}"]
        axes: {shape: [M1024_N1024_K1024]}
        estimate: 2s
  - {<<: *precision, name: fp32}
  - {<<: *precision, name: fp16}
  - {<<: *precision, name: fp64_tc}
  - {<<: *precision, name: fp32_tc}
  - {<<: *precision, name: tf32_tc}
  - {<<: *precision, name: fp16_tc}
  - {<<: *precision, name: bf16_tc}
  - {<<: *precision, name: fp8_tc}
  - {<<: *precision, name: int8_tc}
  - {<<: *precision, name: int4_tc}

  - name: sgemm
    command: &blas ["kernlap-${backend}", blas, --variant, "${variant}", --shape, "${shape}"]
    axes: {shape: [M1024_N7168_K1024_TN]}
  - name: sgemm_strided_batched
    command: *blas
    axes: {shape: [M64_N224_K224_B512_NN, M64_N224_K224_B160_NN]}
  - name: gemm_ex
    command: *blas
    axes: {shape: [M4000_N224_K1000_NN, M4000_N224_K1000_TN_half, M1000_N224_K4000_NN_half, M1000_N224_K4000_NN]}
  - name: gemm_strided_batched_ex
    command: *blas
    axes: {shape: [M224_N224_K64_B160_NN_half, M64_N224_K224_B160_NN_half]}
  - name: cgemm
    command: *blas
    axes: {shape: [M512_N512_K32_TN, M2048_N512_K32_TN, M512_N2048_K32_TN, M640_N1280_K32_TN, M896_N1792_K32_TN]}
  - name: cgemm3m_strided_batched
    command: *blas
    axes:
      shape:
        - M64_N32_K3_B544_NT
        - M64_N32_K64_B544_TN
        - M128_N32_K128_B544_NT
        - M128_N32_K64_B544_NT
        - M64_N32_K128_B544_NT

  - name: latency
    command: ["kernlap-${backend}", latency]
    rows: [launch_event, launch_wall]
    platforms:
      cpu: {rows: [pool_dispatch]}
  - name: bandwidth
    command: ["kernlap-${backend}", bandwidth, --mebibytes, "${mebibytes}"]
    rows: [copy, host_to_device, device_to_host]
    axes: {mebibytes: [512]}
    platforms:
      cpu: {rows: [copy], axes: {mebibytes: [256]}}

platforms:
  h100: &gpu
    health: ["kernlap-${backend}", roofline, --check]
  b200: *gpu
  mi350x: *gpu
  cpu: {estimate: 2s, timeout: 2m}

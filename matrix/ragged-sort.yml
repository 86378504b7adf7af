# Mixture-of-experts dispatch and combine on part of the device, beside a copy or an all-gather. See docs/benchmarks/ragged-sort.md.
# One unit takes every budget, because they can only be compared within one process.
suite: ragged-sort
command:
  - kernlap-${backend}
  - ragged-sort
  - --shape=${shape}
  - --routing=${routing}
  - --shard=${expert_shard}
  - --capacity=${capacity}
  - --budget=all,75%,half,25%,half/75%/half/75%
rows: &rows [dispatch, combine, combine-bwd, dispatch-bwd, sort, all-gather, both, best-budget]
axes:
  routing: [uniform, skewed]
  expert_shard: [0/8]
  capacity: [125%]  # uniform routing leaves padding, and skewed routing overflows
estimate: 5m
timeout: 30m

variants:
  - name: mixtral
    axes: {shape: [T8192_H4096_E8_K2], expert_shard: [0/2]}
    platforms:
      cpu:
        axes: {shape: [T256_H4096_E8_K2]}
  - name: qwen3-30b
    axes: {shape: [T8192_H2048_E128_K8]}
    platforms:
      cpu:
        axes: {shape: [T512_H2048_E128_K8]}
  - name: deepseek-v3
    axes: {shape: [T8192_H7168_E256_K8]}
    platforms:
      cpu:
        axes: {shape: [T128_H7168_E256_K8]}

  # The same beside a real all-gather among the host's devices. With one device they are skipped.
  - &collective
    name: mixtral-collective
    command: |
      program=kernlap-collectives-$backend
      if command -v "$program" >/dev/null; then
        exec "$program" ragged-sort --shape="$shape" --routing="$routing" --shard="$expert_shard" \
          --capacity="$capacity" $OPTIONS
      fi
      for row in dispatch combine combine-bwd dispatch-bwd sort all-gather both best-budget; do
        printf '{"row": "%s", "status": "skipped", "reason": "%s is not built"}\n' "$row" "$program"
      done >>"$KERNLAP_RESULTS"
    env: {OPTIONS: "--budget=all,75%,half,25%,half/75%/half/75%"}
    rows: *rows
    axes: {shape: [T8192_H4096_E8_K2], expert_shard: [0/2], beside: [collective]}
    platforms:
      cpu:
        axes: {shape: [T256_H4096_E8_K2], routing: [skewed]}
        env: &briefly {OPTIONS: "--budget=all,half --gather-mebibytes=1 --max-time=20ms"}
  - <<: *collective
    name: qwen3-30b-collective
    axes: {shape: [T8192_H2048_E128_K8], beside: [collective]}
    platforms:
      cpu: {axes: {shape: [T512_H2048_E128_K8], routing: [skewed]}, env: *briefly}
  - <<: *collective
    name: deepseek-v3-collective
    axes: {shape: [T8192_H7168_E256_K8], beside: [collective]}
    platforms:
      cpu: {axes: {shape: [T128_H7168_E256_K8], routing: [skewed]}, env: *briefly}

platforms:
  h100: &nvidia
    health: &health ["kernlap-${backend}", roofline, --check]
    # With the default of 8, two of the budgets' streams could share a queue and never overlap.
    env: {CUDA_DEVICE_MAX_CONNECTIONS: "32"}
  b200: *nvidia
  mi350x:
    health: *health
  cpu:
    command:
      - kernlap-cpu
      - ragged-sort
      - --shape=${shape}
      - --routing=${routing}
      - --shard=${expert_shard}
      - --capacity=${capacity}
      - --budget=all,half
      - --max-time=100ms
    rows: [memcpy, dispatch, combine, combine-bwd, dispatch-bwd, sort, all-gather, both, best-budget]
    estimate: 5s
    timeout: 2m

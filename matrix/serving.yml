# Your own completion server at four batch sizes. Set these in the job's environment, or under `env` here:
#   SERVING_URL           its endpoint, such as http://127.0.0.1:8000/v1/completions
#   SERVING_WORKERS       how many workers it has; or SERVING_WORKER_URLS, their own endpoints
#   SERVING_COMMAND       starts it; leave it unset for a server that is running already
#   SERVING_MODEL, SERVING_PROMPTS, SERVING_EXTRA   optional; see docs/benchmarks/serving.md
suite: serving
revision: 2
variants: [completions]
axes:
  batch: [1, 8, 32, 128]
estimate: 2m
timeout: 30m

command: |
  kernlap-serving --url "$SERVING_URL" --batch "$batch" \
    ${SERVING_WORKERS:+--workers "$SERVING_WORKERS"} \
    ${SERVING_WORKER_URLS:+--worker-urls "$SERVING_WORKER_URLS"} \
    ${SERVING_MODEL:+--model "$SERVING_MODEL"} \
    ${SERVING_PROMPTS:+--prompts "$SERVING_PROMPTS"} \
    ${SERVING_EXTRA:+--extra "$SERVING_EXTRA"}

platforms:
  h100: &your-server
    setup-estimate: 10m
    setup: |
      : "${SERVING_URL:?set it to the endpoint of your server}"
      [ -n "$SERVING_WORKER_URLS" ] || : "${SERVING_WORKERS:?set it, or the warm-up would miss workers}"
      kernlap-serving --url "$SERVING_URL" --wait "${SERVING_WAIT:-20m}" \
        ${SERVING_COMMAND:+--start="$SERVING_COMMAND"} \
        ${SERVING_WORKER_URLS:+--worker-urls "$SERVING_WORKER_URLS"} \
        ${SERVING_MODEL:+--model "$SERVING_MODEL"}
    health: |
      kernlap-serving --url "$SERVING_URL" --wait 1m ${SERVING_MODEL:+--model "$SERVING_MODEL"}
  b200: *your-server
  mi350x: *your-server

  # An example that runs no model: its figures say nothing about this machine. It ends with its unit.
  cpu:
    rows: [example-server]
    command: |
      read -r url < <(exec kernlap-example-server --workers 8)
      kernlap-serving --url "$url" --workers 8 --batch "$batch" --max-tokens 32 --row example-server
    estimate: 2s
    timeout: 2m

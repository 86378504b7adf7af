# A script that only prints. Run it from the project's root; docs/reference/mappings.md explains the options.
command: [python3, matrix/examples/printing_script.py]
format: text
format-options:
  patterns:
    - '^size=(?<size>\d+)'
    - '^ +(?<kernel>\w+) +: (?<us>\S+) us, (?<rate>\S+) Mitems/s'
  name: kernel
  values: ["us:time:us", "rate:throughput:Mitems/s"]
estimate: 1s
variants:
  - {name: lists, rows: [sort, sum]}

# A script in the manner of Helion's, unchanged. It appends to one file, yet each unit gets only its own rows.
command: [python3, matrix/examples/helion_style.py, --kernel, "${variant}", --output, build/examples/helionbench.json]
format: helionbench
results: build/examples/helionbench.json
rows: ["${variant}", "${variant}-bwd"]
estimate: 1s
variants:
  - prefix_sum
  - name: running_max
    rows: ["${variant}"] # it has no backward

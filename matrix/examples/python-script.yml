# A Python script that writes result lines. Run it from the project's root; docs/reference/other-tools.md shows how.
command: [python3, matrix/examples/python_script.py, "${variant}", "${size}"]
axes:
  size: [1000, 20000]
estimate: 1s
variants: [sort, dedupe]

# A Python script that writes result lines. Give this file to `kernlap run`, in the folder that holds matrix/.
command: [python3, matrix/examples/python_script.py, "${variant}", "${size}"]
axes:
  size: [1000, 20000]
estimate: 1s
variants: [sort, dedupe]

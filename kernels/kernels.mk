# The shipped benchmarks and their unit tests.

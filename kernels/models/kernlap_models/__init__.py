"""Times the training and inference steps of PyTorch models. docs/benchmarks/models.md is the manual."""

"""Times the training and inference steps of PyTorch models. docs/models.md is the manual."""

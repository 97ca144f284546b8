"""Training: the dataset, augmentation, conditioning tasks and the training loop."""

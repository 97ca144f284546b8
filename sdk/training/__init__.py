"""`train`: creates a model directory from layouts, by running the engines package's trainer."""

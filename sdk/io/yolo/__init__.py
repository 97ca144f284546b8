"""YOLO data sets: a label file for each image, with an annotation on each row."""

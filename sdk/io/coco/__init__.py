"""COCO annotation files and results files. Each image is a layout."""

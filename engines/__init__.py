"""The engines, their training and the bundled models. Installed as `layout_sdk_engines`."""

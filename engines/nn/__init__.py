"""The layers and modules that the networks of both engines share."""

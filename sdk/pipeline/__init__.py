"""From a spec to a layout: the public generation functions, engine loading and batch scheduling."""

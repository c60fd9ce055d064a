"""ONNX weights behind small typed wrappers. Internal: the public names are those of `wallwatch_device`."""

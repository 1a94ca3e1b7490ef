"""Builds the checksummed ONNX bundle from upstream networks and trained weights."""

"""Fits and evaluates distance, pose and warps."""

"""Landmarks to camera distance, viewing angle and warps."""

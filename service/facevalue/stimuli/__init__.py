"""Stimulus sets: each face of a folder at several levels, with the manipulation check."""

"""Trait text to the scale that scores it."""

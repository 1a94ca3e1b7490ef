"""Fits and evaluates the face x trait x viewer models."""

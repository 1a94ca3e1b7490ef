"""Readers for the public data sets and for users' own tables."""

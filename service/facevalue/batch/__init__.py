"""Scores an archive of photos into a table, on one machine or a cluster."""

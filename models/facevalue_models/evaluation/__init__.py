"""Measures the models. Each function returns tables for a Markdown report."""

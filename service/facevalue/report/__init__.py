"""One self-contained HTML page from a table of results."""

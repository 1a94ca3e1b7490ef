class DataError(Exception):
    """Training data is missing or unusable. The message names the file, the row and the fix."""

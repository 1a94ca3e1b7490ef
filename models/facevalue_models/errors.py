from facevalue.errors import SetupError


class DataError(SetupError):
    """Training data is missing or unusable. The message names the file, the row and the fix."""

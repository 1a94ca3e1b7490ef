class BundleError(Exception):
    """A bundle cannot be built or trusted. The message says what to do about it."""

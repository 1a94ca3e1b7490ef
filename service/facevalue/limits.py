"""The limits on one request, the same on every interface."""

MAX_IMAGE_BYTES = 40 * 2**20
MAX_IMAGE_PIXELS = 70_000_000
MAX_IMAGE_SIDE = 30_000
MAX_FACES = 100
MAX_TRAITS = 64
MAX_TEXT_LENGTH = 120
MAX_DEMOGRAPHIC_FIELDS = 32
MAX_SHIFT = 2.0

# Room for the largest image in base64 with line breaks, and the other fields.
MAX_BODY_BYTES = MAX_IMAGE_BYTES * 7 // 5

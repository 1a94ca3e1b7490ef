"""The limits on one request, the same on every interface."""

MAX_IMAGE_BYTES = 40 * 2**20
MAX_IMAGE_PIXELS = 70_000_000
MAX_IMAGE_SIDE = 30_000
MAX_JPEG_SCANS = 50
MAX_JPEG_SEGMENTS = 4_000
MAX_IMAGE_PARTS = 100_000  # chunks, blocks, strips or tiles
MAX_HEIF_PARTS = 4_000  # boxes, items or tiles
MAX_RUN_LENGTH_BMP_PIXELS = 4_000_000
MAX_TAG_BYTES = 2**20  # EXIF, and whatever else is parsed value by value
MAX_PROFILE_BYTES = 4 * 2**20
MAX_DECODE_BYTES = 900 * 2**20
MAX_WARPED_BYTES = 128 * 2**20
MAX_IMAGES = 20  # in one comparison. Over the network they share MAX_IMAGE_BYTES.
MAX_FACES = 100
MAX_TRAITS = 64
MAX_HELD_TRAITS = 4
MAX_TEXT_LENGTH = 120
MAX_DEMOGRAPHIC_FIELDS = 32
MAX_SHIFT = 2.0

# Room for the largest image in base64 with line breaks, and the other fields.
MAX_BODY_BYTES = MAX_IMAGE_BYTES * 7 // 5

"""Picture size limits, which both services enforce."""

PICTURE_BYTES_MAX = 50 * 1024 * 1024
PICTURE_SIZE_MESSAGE = f"Choose a picture of up to {PICTURE_BYTES_MAX // 2**20} MB."
SIDE_PIXELS_MAX = 30_000
# A JPEG of one scan is decoded straight to an eighth of its size, so a 200-megapixel photo is
# cheap. Any other picture is held whole, and cameras do not write PNG, WebP or AVIF.
ONE_SCAN_MEGAPIXELS_MAX = 210
MEGAPIXELS_MAX = {"JPEG": 52, "HEIF": 52, "AVIF": 26, "PNG": 26, "WEBP": 26}
# Encoders write about ten, and each is another pass over all the pixels.
SCANS_MAX = 100

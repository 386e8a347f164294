"""Converts an uploaded image to a square sRGB JPEG with no metadata."""

import io
import re
import warnings
from contextlib import suppress

import pillow_heif
from PIL import ExifTags, Image, ImageCms, ImageOps, UnidentifiedImageError
from PIL.JpegImagePlugin import JpegImageFile

from shared.error_codes import ErrorCode
from shared.errors import ApiError
from shared.pictures import MEGAPIXELS_MAX, ONE_SCAN_MEGAPIXELS_MAX, SCANS_MAX, SIDE_PIXELS_MAX

SIDE_PIXELS = 512
JPEG_QUALITY = 85
DECODER_LOOKAHEAD_BYTES = 16
_END_OF_IMAGE = b"\xff\xd9"
# Any marker but a stuffed byte, a fill byte or a restart.
_MARKER_AFTER_SCAN = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")
_START_OF_SCAN = b"\xff\xda"
_SRGB = ImageCms.createProfile("sRGB")

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# `_check_size` applies per-format limits. Pillow's limit is global, and only warns up to twice its
# value.
Image.MAX_IMAGE_PIXELS = None
# Keep Pillow's warnings about uploaded files out of the log.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")


def create_avatar(content: bytes) -> bytes:
    """Return the avatar's JPEG bytes, or raise ApiError. The dimensions are checked from the
    header, before any pixel is decoded."""
    file = io.BytesIO(content)
    try:
        with Image.open(file, formats=list(MEGAPIXELS_MAX)) as original:
            header_end = file.tell()
            _check_size(original, content, header_end)
            if isinstance(original, JpegImageFile) and _is_single_scan(
                original, content, header_end
            ):
                _terminate_scan(file, content, header_end)
            original.draft(None, (2 * SIDE_PIXELS, 2 * SIDE_PIXELS))
            square = _crop_to_square(original)
            # A centre crop commutes with rotation, so only the resized image is rotated.
            _apply_exif_orientation(square, original)
            square = _convert_to_srgb(square, original.info.get("icc_profile"))
    except UnidentifiedImageError:
        # Pillow does not identify an AVIF file that is truncated.
        is_avif = content[4:12] in (b"ftypavif", b"ftypavis")
        raise ApiError(
            ErrorCode.PICTURE_DAMAGED if is_avif else ErrorCode.PICTURE_TYPE_UNSUPPORTED
        ) from None
    except ApiError:
        raise
    except Exception:  # on bad data, the decoders raise errors of every type
        raise ApiError(ErrorCode.PICTURE_DAMAGED) from None
    # Copy the pixels to a new image, which drops EXIF tags, comments and the ICC profile.
    avatar = Image.new("RGB", square.size, "white")
    avatar.paste(square, mask=square)
    output = io.BytesIO()
    avatar.save(output, "JPEG", quality=JPEG_QUALITY, optimize=True)
    return output.getvalue()


def _terminate_scan(file: io.BytesIO, content: bytes, header_end: int) -> None:
    """Some cameras omit the end marker and append other data, which the decoder reads as markers.

    Replace that data with padding, since the decoder reads a few bytes past the last pixel. An end
    marker instead would make it fill in a truncated file.
    """
    marker = _MARKER_AFTER_SCAN.search(content, header_end)
    if marker and marker[0] == _END_OF_IMAGE:
        return
    file.seek(marker.start() if marker else len(content))
    file.write(bytes(DECODER_LOOKAHEAD_BYTES))
    file.truncate()


def _check_size(image: Image.Image, content: bytes, header_end: int) -> None:
    if not isinstance(image, JpegImageFile):
        megapixels_max = MEGAPIXELS_MAX[str(image.format)]
    elif _is_single_scan(image, content, header_end):
        megapixels_max = ONE_SCAN_MEGAPIXELS_MAX
    elif content.count(_START_OF_SCAN, header_end) > SCANS_MAX:
        raise ApiError(ErrorCode.PICTURE_TOO_LARGE, "The picture is too complex to read.")
    else:
        megapixels_max = MEGAPIXELS_MAX["JPEG"]
    if image.width * image.height > megapixels_max * 10**6 or max(image.size) > SIDE_PIXELS_MAX:
        raise ApiError(
            ErrorCode.PICTURE_TOO_LARGE,
            f"The picture is {image.width} by {image.height} pixels. The most for its kind is "
            f"{megapixels_max} megapixels, and {SIDE_PIXELS_MAX} pixels a side.",
        )


def _is_single_scan(image: JpegImageFile, content: bytes, header_end: int) -> bool:
    """Whether it is not progressive, and its first scan, whose header Pillow has just read, holds
    every colour component."""
    length = 6 + 2 * image.layers
    full_scan = _START_OF_SCAN + length.to_bytes(2)
    return "progressive" not in image.info and content.startswith(
        full_scan, header_end - length - len(_START_OF_SCAN)
    )


def _crop_to_square(image: Image.Image) -> Image.Image:
    if image.mode == "I;16":
        image = image.point(lambda level: level / 256).convert("L")
    if image.mode not in ("L", "RGB", "RGBA", "CMYK") or "transparency" in image.info:
        image = image.convert("RGBA")
    side = min(image.size)
    left, top = (image.width - side) // 2, (image.height - side) // 2
    crop_box = (left, top, left + side, top + side)
    return image.resize((SIDE_PIXELS,) * 2, Image.Resampling.LANCZOS, crop_box, reducing_gap=2)


def _apply_exif_orientation(square: Image.Image, original: Image.Image) -> None:
    """Copy only the orientation tag: Pillow would rewrite the others, and fails on malformed
    ones."""
    square.info = {}
    square.getexif()[ExifTags.Base.Orientation] = original.getexif().get(ExifTags.Base.Orientation)
    ImageOps.exif_transpose(square, in_place=True)


def _convert_to_srgb(square: Image.Image, profile: bytes | None) -> Image.Image:
    """Return `square` as sRGB RGBA. Dropping a wide-gamut `profile` without conversion would
    desaturate the image."""
    if profile:
        mode = "RGBA" if square.mode == "RGBA" else "RGB"
        # Ignore a profile that is corrupt or for another colour space, as image viewers do.
        with suppress(ImageCms.PyCMSError):
            converted = ImageCms.profileToProfile(
                square, io.BytesIO(profile), _SRGB, outputMode=mode
            )
            square = converted or square
    return square.convert("RGBA")

"""Generates test images."""

import io
import struct
import zlib

import pillow_heif
from PIL import Image

pillow_heif.register_heif_opener()
RED, BLUE = (220, 30, 30), (30, 30, 220)


def create_test_image(size=(96, 64)):
    """Return an image that is red on the left and blue on the right."""
    image = Image.new("RGB", size, RED)
    image.paste(BLUE, (size[0] // 2, 0, *size))
    return image


def encode_image(image, image_format="JPEG", **options):
    output = io.BytesIO()
    image.save(output, image_format, **options)
    return output.getvalue()


def is_near(pixel, colour):
    return all(abs(actual - expected) < 16 for actual, expected in zip(pixel, colour, strict=True))


def create_png_header(width, height):
    content = bytearray(encode_image(create_test_image(), "PNG"))
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    return bytes(content)


def create_jpeg_header(width, height, **options):
    content = bytearray(encode_image(create_test_image(), **options))
    frame = content.index(b"\xff\xc2" if options.get("progressive") else b"\xff\xc0")
    content[frame + 5 : frame + 9] = struct.pack(">HH", height, width)
    return bytes(content)


def create_webp_header(width, height):
    content = bytearray(encode_image(create_test_image(), "WEBP"))
    content[26:30] = struct.pack("<HH", width, height)
    return bytes(content)


def create_heic_header(width, height):
    content = bytearray(encode_image(create_test_image((128, 64)), "HEIF"))
    size = content.index(b"ispe") + 8
    content[size : size + 8] = struct.pack(">II", width, height)
    return bytes(content)

"""Avatar conversion, by image format."""

import io
import random
import subprocess
import sys

import pytest
from PIL import ExifTags, Image, ImageCms

from media_socket_server.pictures.avatar import create_avatar
from shared.errors import ApiError
from tests.support.pictures import (
    BLUE,
    RED,
    create_heic_header,
    create_jpeg_header,
    create_png_header,
    create_test_image,
    create_webp_header,
    encode_image,
    is_near,
)

IMAGE_FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF"]
LEFT, RIGHT, TOP, BOTTOM = (64, 256), (448, 256), (256, 64), (256, 448)
WHITE = (255, 255, 255)


def convert_image(image, image_format="JPEG", **options):
    return Image.open(io.BytesIO(create_avatar(encode_image(image, image_format, **options))))


def get_error_code(content):
    with pytest.raises(ApiError) as error:
        create_avatar(content)
    return error.value.code


@pytest.mark.parametrize("image_format", IMAGE_FORMATS)
@pytest.mark.parametrize(
    ("orientation", "red_side"), [(1, LEFT), (2, RIGHT), (6, TOP), (8, BOTTOM)]
)
def test_exif_orientation_is_applied_to_square_output(image_format, orientation, red_side):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    avatar = convert_image(create_test_image(), image_format, exif=exif.tobytes())
    assert (avatar.format, avatar.size) == ("JPEG", (512, 512))
    assert is_near(avatar.getpixel(red_side), RED)
    assert is_near(avatar.getpixel((512 - red_side[0], 512 - red_side[1])), BLUE)


def test_wide_image_is_centre_cropped():
    wide = Image.new("RGB", (900, 100), RED)
    wide.paste(BLUE, (390, 0, 510, 100))
    assert is_near(convert_image(wide).getpixel((4, 256)), BLUE)


@pytest.mark.parametrize(
    ("image", "image_format", "colour"),
    [
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "PNG", WHITE),
        (Image.new("RGBA", (9, 9), (0, 0, 0, 0)), "WEBP", WHITE),
        (Image.new("LA", (9, 9), (0, 0)), "PNG", WHITE),
        (Image.new("RGB", (1, 1), RED).quantize(), "PNG", RED),
        (Image.new("1", (9, 9), 0), "PNG", (0, 0, 0)),
        (Image.new("I;16", (9, 9), 0x8000), "PNG", (128, 128, 128)),
        (Image.new("L", (9, 9), 90), "JPEG", (90, 90, 90)),
        (Image.new("RGB", (9, 9), RED).convert("CMYK"), "JPEG", RED),
    ],
)
def test_every_mode_converts_to_rgb_on_white(image, image_format, colour):
    assert is_near(convert_image(image, image_format).getpixel(LEFT), colour)


def test_icc_profile_is_applied():
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_is_blue = srgb.replace(b"rXYZ", b"....").replace(b"bXYZ", b"rXYZ").replace(b"....", b"bXYZ")
    assert is_near(convert_image(create_test_image(), icc_profile=red_is_blue).getpixel(LEFT), BLUE)


def test_corrupt_icc_profile_is_ignored():
    assert is_near(convert_image(create_test_image(), icc_profile=b"nonsense").getpixel(LEFT), RED)


@pytest.mark.parametrize("image_format", ["MPO", "WEBP", "PNG"])
def test_multi_frame_image_uses_first_frame(image_format):
    later_frames = [Image.new("RGB", create_test_image().size)]
    assert is_near(
        convert_image(
            create_test_image(), image_format, save_all=True, append_images=later_frames
        ).getpixel(LEFT),
        RED,
    )


@pytest.mark.parametrize("image_format", ["GIF", "TIFF", "BMP", "EPS"])
def test_unsupported_format_is_rejected(image_format):
    assert (
        get_error_code(encode_image(create_test_image(), image_format))
        == "picture_type_unsupported"
    )


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("trailer", [b"", b"\xff\x22data\xff\xda\x00\x01SEFT", b"data\xff\x93SEFT"])
def test_jpeg_without_end_marker_yields_same_avatar(seed, trailer):
    pixels = random.Random(seed).randbytes(160 * 48 * 3)
    content = encode_image(Image.frombytes("RGB", (160, 48), pixels))
    assert create_avatar(content.removesuffix(b"\xff\xd9") + trailer) == create_avatar(content)


@pytest.mark.parametrize("image_format", IMAGE_FORMATS)
def test_truncated_file_raises_picture_damaged(image_format):
    content = encode_image(Image.effect_noise((128, 128), 60).convert("RGB"), image_format)
    assert get_error_code(content[: len(content) * 3 // 4]) == "picture_damaged"


@pytest.mark.parametrize("image_format", IMAGE_FORMATS)
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_corrupted_file_yields_avatar_or_api_error(image_format):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    valid_content, generator, outcomes = (
        encode_image(create_test_image(), image_format, exif=exif.tobytes()),
        random.Random(1),
        set(),
    )
    for _ in range(25):
        content = bytearray(valid_content)
        for _ in range(3):
            content[generator.randrange(len(content))] = generator.randrange(256)
        try:
            outcomes.add(create_avatar(bytes(content))[:2])
        except ApiError as error:
            outcomes.add(error.status)
    assert outcomes - {b"\xff\xd8"} and outcomes <= {b"\xff\xd8", 415, 422}


def convert_to_multi_scan(jpeg):
    """Make the first scan hold one of three components, so a decoder must buffer the whole
    image."""
    header, _, rest = jpeg.partition(b"\xff\xda\x00\x0c\x03")
    return header + b"\xff\xda\x00\x08\x01" + rest[:2] + rest[6:]


def test_decompression_bombs_are_rejected_under_memory_limit(tmp_path):
    progressive = encode_image(create_test_image(), progressive=True)
    last_scan = progressive[progressive.rindex(b"\xff\xda") : -2]
    bombs = [
        create_png_header(50_000, 50_000),
        create_png_header(5100, 5100),
        create_png_header(1, 20_000_000),
        create_jpeg_header(65_000, 65_000),
        create_jpeg_header(14_000, 14_000, progressive=True),
        convert_to_multi_scan(create_jpeg_header(14_000, 14_000)),
        progressive[:-2] + last_scan * 5000 + progressive[-2:],
        create_heic_header(20_000, 20_000),
    ]
    # Opening a WebP reserves its canvas without touching it, and under the cap that alone fails.
    webp = create_webp_header(16_383, 16_383)
    assert get_error_code(webp) == "picture_too_large"
    for index, content in enumerate([*bombs, webp, create_jpeg_header(16_320, 12_240)]):
        (tmp_path / str(index)).write_bytes(content)
    script = """
import pathlib, resource, sys
from media_socket_server.pictures.avatar import create_avatar
from shared.errors import ApiError
resource.setrlimit(resource.RLIMIT_DATA, (200 * 2**20,) * 2)
for file in sorted(pathlib.Path(sys.argv[1]).iterdir()):
    try:
        print(create_avatar(file.read_bytes()) and "created")
    except ApiError as error:
        print(error.code)
"""
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path], capture_output=True, text=True
    )
    expected = [*["picture_too_large"] * len(bombs), "picture_damaged", "created"]
    assert result.stdout.split() == expected, result.stderr

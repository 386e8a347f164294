"""The style sheet and icons that are derived from `BrandSettings`."""

from io import BytesIO

from PIL import Image, ImageDraw, ImageFont, ImageOps

from api_server.infrastructure.brand import DEFAULT_NAME, LOGO_FORMATS, BrandSettings
from shared.context import context_resource, get_settings

type Color = tuple[int, ...]

DEFAULT_COLOR = "#2f3cf4"
# WCAG AA, for normal text.
CONTRAST_MIN = 4.5
WHITE: Color = (255, 255, 255)
BLACK: Color = (0, 0, 0)
# Of each theme's backgrounds, the one with the least contrast to its text.
LIGHT_SURFACE: Color = (0xEB, 0xEB, 0xE7)
DARK_SURFACE: Color = (0x24, 0x27, 0x33)


@context_resource
def build_brand_css() -> str:
    """Return overrides of the colour tokens, or "" if no colour is configured."""
    if not get_settings(BrandSettings).brand_color:
        return ""
    color = _get_brand_color()
    fill = _ensure_contrast(color, BLACK, WHITE)
    light_subtle, dark_subtle = _mix_colors(color, WHITE, 0.88), _mix_colors(fill, BLACK, 0.6)
    light_accent = _ensure_contrast(color, BLACK, light_subtle, LIGHT_SURFACE)
    dark_accent = _ensure_contrast(_mix_colors(color, WHITE, 0.4), WHITE, dark_subtle, DARK_SURFACE)
    fill_hex = _format_color(fill)
    return (
        # The repeated selectors outrank the default tokens, whichever sheet loads first.
        f":root:root{{--brand:{fill_hex};"
        f"--brand-hover:{_format_color(_mix_colors(fill, BLACK, 0.15))};"
        f"--accent:light-dark({_format_color(light_accent)},{_format_color(dark_accent)});"
        f"--accent-subtle:light-dark({_format_color(light_subtle)},{_format_color(dark_subtle)})}}"
        f".color-0.color-0{{--gradient-start:{fill_hex};"
        f"--gradient-end:{_format_color(_mix_colors(fill, BLACK, 0.45))}}}"
    )


@context_resource
def get_logo_png(size: int) -> bytes | None:
    """Return the logo, or else a monogram, `size` pixels square. None for the default brand."""
    settings = get_settings(BrandSettings)
    if settings.brand_logo_file:
        with Image.open(settings.brand_logo_file, formats=LOGO_FORMATS) as logo:
            icon = ImageOps.pad(logo.convert("RGBA"), (size, size), Image.Resampling.LANCZOS)
    elif settings.brand_color or settings.brand_name != DEFAULT_NAME:
        icon = _draw_monogram(settings.brand_name[0].upper(), size)
    else:
        return None
    output = BytesIO()
    icon.save(output, "PNG")
    return output.getvalue()


def _draw_monogram(initial: str, size: int) -> Image.Image:
    fill = _format_color(_ensure_contrast(_get_brand_color(), BLACK, WHITE))
    icon = Image.new("RGBA", (size, size))
    draw, center = ImageDraw.Draw(icon), (size / 2, size / 2)
    draw.rounded_rectangle((0, 0, size, size), size * 0.28, fill)
    # Pillow's bundled font covers only ASCII.
    if initial.isascii():
        font = ImageFont.load_default(size * 0.6)
        draw.text(center, initial, "white", font, anchor="mm", stroke_width=size / 80)
    else:
        draw.circle(center, size / 5, outline="white", width=size // 12)
    return icon


def _get_brand_color() -> Color:
    return tuple(bytes.fromhex((get_settings(BrandSettings).brand_color or DEFAULT_COLOR)[1:]))


def _format_color(color: Color) -> str:
    return f"#{bytes(color).hex()}"


def _mix_colors(color: Color, other: Color, other_share: float) -> Color:
    return tuple(
        round(start + (end - start) * other_share) for start, end in zip(color, other, strict=True)
    )


def _ensure_contrast(color: Color, target: Color, *backgrounds: Color) -> Color:
    """Mix `color` towards `target` until it has `CONTRAST_MIN` with each of `backgrounds`."""
    for percent in range(100):
        shade = _mix_colors(color, target, percent / 100)
        if all(compute_contrast(shade, background) >= CONTRAST_MIN for background in backgrounds):
            return shade
    return target


def compute_contrast(first: Color, second: Color) -> float:
    darker, lighter = sorted(map(_compute_luminance, (first, second)))
    return (lighter + 0.05) / (darker + 0.05)


def _compute_luminance(color: Color) -> float:
    red, green, blue = (
        value / 12.92 if value <= 0.04045 else float(((value + 0.055) / 1.055) ** 2.4)
        for value in (channel / 255 for channel in color)
    )
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue

"""Reads photographs as phones, scanners and editors save them."""

import io
import warnings
from pathlib import Path

import numpy as np
import pillow_heif
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.files import MB, FilePath, read_file

MAX_MB = 100
MAX_MEGAPIXELS = 64
SUFFIXES = frozenset(
    {".avif", ".bmp", ".gif", ".heic", ".heif", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
)
# Pillow knows many more, and hands some of them to other programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "TIFF", "BMP", "GIF", "AVIF")
_BEHIND_TRANSPARENCY = (128, 128, 128)

pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
# glibc keeps freed blocks of up to 32 MiB for reuse. Larger ones go back to the system.
Image.core.set_block_size(64 * 2**20)  # type: ignore[attr-defined]


def is_picture(path: FilePath) -> bool:
    """By how the file begins."""
    if not Path(path).is_file():
        return False
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_formats()):
            return True
    except Image.DecompressionBombError:
        return True
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError):
        return False


def _formats() -> list[str]:
    Image.init()
    return [name for name in _FORMATS if name in Image.OPEN]


def read_picture(
    source: FilePath | bytes, *, enough: int | None = None, most_megapixels: int = MAX_MEGAPIXELS
) -> NDArray[np.uint8]:
    """Gives the upright picture as rows, columns, and blue, green, red. Raises `UnusableInput`.

    A JPEG may be decoded smaller, which saves memory, but with `enough` pixels on its longer side.
    """
    data = source if isinstance(source, bytes) else read_file(source, MAX_MB)
    if not data:
        raise UnusableInput("the file is empty")
    if len(data) > MAX_MB * MB:
        raise UnusableInput(f"the file is too large: the limit is {MAX_MB} MB")
    too_large = f"the picture is too large: the limit is {most_megapixels} megapixels; save a smaller copy"
    try:
        # Pillow warns of odd metadata and of large pictures; the first is harmless, the second checked here.
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(io.BytesIO(data), formats=_formats())
            if picture.width * picture.height > most_megapixels * 1_000_000:
                raise UnusableInput(too_large)
            if enough and (factor := max(picture.size) // enough) > 1:
                picture.draft(None, (max(1, picture.width // factor), max(1, picture.height // factor)))
            ImageOps.exif_transpose(picture, in_place=True)
            return _pixels(_eight_bit_colour(picture))
    except Image.DecompressionBombError:
        raise UnusableInput(too_large) from None
    except UnidentifiedImageError:
        raise UnusableInput("this is not a picture: use JPEG, PNG, HEIC, WebP, TIFF or BMP") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError) as error:
        cause = " ".join(str(error).split())
        raise UnusableInput(f"the picture is damaged or cut short ({cause})") from None


def _eight_bit_colour(picture: Image.Image) -> Image.Image:
    if picture.mode.startswith(("I", "F")):
        # Pillow would clip deep greys at 255. Scanners often fill only 10 or 12 of the 16 bits.
        grey = np.array(picture, np.float32)
        white = next((top for top in (1, 255, 1023, 4095, 65535) if grey.max() <= top), grey.max())
        grey *= 255 / white
        picture = Image.fromarray(np.nan_to_num(grey, copy=False).clip(0, 255).round().astype(np.uint8))
    if picture.has_transparency_data:
        layer = picture if picture.mode == "RGBA" else picture.convert("RGBA")
        picture = Image.new("RGB", layer.size, _BEHIND_TRANSPARENCY)
        picture.paste(layer, mask=layer)
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def _pixels(picture: Image.Image) -> NDArray[np.uint8]:
    """Copies a band at a time: a whole-picture copy would hold 50 megapixels three times over."""
    pixels = np.empty((picture.height, picture.width, 3), np.uint8)
    for top in range(0, picture.height, 256):
        band = picture.crop((0, top, picture.width, min(top + 256, picture.height)))
        rows = np.frombuffer(band.tobytes("raw", "BGR"), np.uint8)
        pixels[top : top + band.height] = rows.reshape(band.height, band.width, 3)
    return pixels

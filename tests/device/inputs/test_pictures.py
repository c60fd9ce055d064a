import io
import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.device.clips import RED, marked_picture, red_corner
from wallwatch_device.errors import UnusableInput
from wallwatch_device.media.files.pictures import read_picture

PHOTO = Image.fromarray(marked_picture(600, 400)[..., ::-1])


def saved(picture, kind, **how):
    file = io.BytesIO()
    picture.save(file, kind, **how)
    return file.getvalue()


@pytest.mark.parametrize(
    ("mode", "kind"),
    [("RGB", kind) for kind in ("JPEG", "PNG", "HEIF", "WEBP", "TIFF", "BMP", "GIF")]
    + [("RGBA", "PNG"), ("CMYK", "JPEG")],
)
def test_each_format_gives_blue_green_red(mode, kind):
    picture = read_picture(saved(PHOTO.convert(mode), kind))
    assert picture.shape == (400, 600, 3)
    assert picture[50, 50].tolist() == pytest.approx(RED, abs=6)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "TIFF"])
@pytest.mark.parametrize(
    ("orientation", "corner", "rows"),
    [(3, "bottom right", 400), (6, "top right", 600), (8, "bottom left", 600)],
)
def test_exif_rotation_is_applied_once(kind, orientation, corner, rows):
    exif = Image.Exif()
    exif[0x0112] = orientation
    picture = read_picture(saved(PHOTO, kind, exif=exif.tobytes()))
    assert (red_corner(picture), len(picture)) == (corner, rows)


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize("grey", [False, True])
def test_sixteen_bits_read_as_eight_do(suffix, grey):
    plain = marked_picture()[..., 2] if grey else marked_picture()
    deep, shallow = (cv2.imencode(suffix, p)[1].tobytes() for p in (plain.astype(np.uint16) * 257, plain))
    assert np.array_equal(read_picture(deep), read_picture(shallow))
    assert read_picture(deep)[0, 0, 2] == RED[2]


def test_what_is_transparent_is_not_seen():
    hidden = PHOTO.convert("RGBA")
    hidden.putalpha(0)
    assert np.ptp(read_picture(saved(hidden, "PNG"))) == 0


def test_a_path_with_any_letters_is_read(tmp_path):
    PHOTO.save(path := tmp_path / "stół 4: 牌.png")
    assert red_corner(read_picture(path)) == "top left"


@pytest.mark.parametrize("side", [9_000, 60_000])
def test_a_huge_picture_is_refused_by_its_header(side):
    data = bytearray(saved(PHOTO, "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(UnusableInput, match="64 megapixels"):
        read_picture(bytes(data))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "HEIF", "WEBP", "TIFF"])
def test_half_a_picture_is_refused(kind):
    data = saved(PHOTO, kind)
    with pytest.raises(UnusableInput, match=r"cut short|not a picture"):
        read_picture(data[: len(data) // 2])


@pytest.mark.parametrize(("data", "cause"), [(b"", "empty"), (b"%!PS-Adobe-3.0 EPSF-3.0\n", "not a picture")])
def test_other_files_are_refused(data, cause):
    with pytest.raises(UnusableInput, match=cause):
        read_picture(data)

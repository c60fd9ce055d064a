"""Small video files, made on the spot."""

from fractions import Fraction

import av
import numpy as np

RED, GREEN = (40, 50, 200), (60, 160, 50)


def marked_picture(width=160, height=96):
    """Green, with red in the top left quarter."""
    picture = np.full((height, width, 3), GREEN, np.uint8)
    picture[: height // 2, : width // 2] = RED
    return picture


def red_corner(picture):
    height, width = picture.shape[:2]
    corners = {
        f"{row} {column}": picture[height * y // 4, width * x // 4]
        for row, y in (("top", 1), ("bottom", 3))
        for column, x in (("left", 1), ("right", 3))
    }
    (corner,) = (name for name, colour in corners.items() if colour[2] > colour[1])
    return corner


def write_clip(path, times=None, *, picture=marked_picture, codec="h264", pixels="yuv420p", options=None):
    """`picture` is called for each frame. By default, four seconds at ten frames a second."""
    with av.open(f"file:{path}", "w", options=options or {}) as file:
        stream = file.add_stream(codec, 10, {"g": "10", "threads": "1"})
        stream.pix_fmt = pixels
        for number, t in enumerate(tenths(4) if times is None else times):
            frame = av.VideoFrame.from_ndarray(picture(), "bgr24")
            if not number:
                stream.width, stream.height = frame.width, frame.height
            frame.pts, frame.time_base = round(t * 10), Fraction(1, 10)
            file.mux(stream.encode(frame))
        file.mux(stream.encode(None))
    return path


def write_counting_clip(path, **how):
    """Twelve seconds. Each frame shows its number as eight black or white bars: see `time_shown`."""
    bars = (np.unpackbits(np.uint8(number)).repeat(16) * 255 for number in range(120))
    return write_clip(path, tenths(12), picture=lambda: np.tile(next(bars)[:, None], (64, 1, 3)), **how)


def time_shown(picture):
    return int(np.packbits(picture[32, 8::16, 1] > 128)[0]) / 10


def tenths(seconds, start=0):
    return [round(start + n / 10, 1) for n in range(round(seconds * 10))]

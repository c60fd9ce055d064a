"""The least of an RTSP camera (RFC 2326): H.264 in RTP, interleaved on the one TCP connection."""

import re
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress
from fractions import Fraction

import av
import numpy as np

_SDP = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
_ANSWERS = {
    "DESCRIBE": f"Content-Type: application/sdp\r\nContent-Length: {len(_SDP)}\r\n\r\n{_SDP}",
    "SETUP": "Session: 1\r\nTransport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n\r\n",
}


def _packets(colour):
    encoder = av.CodecContext.create("libx264", "w")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 64, 48, "yuv420p", Fraction(1, 10)
    encoder.options = {"preset": "ultrafast", "tune": "zerolatency"}
    sent = 0
    for n in range(30):
        frame = av.VideoFrame.from_ndarray(np.full((48, 64, 3), colour, np.uint8), "bgr24")
        frame.pts = n
        for unit in re.split(b"\0?\0\0\1", bytes(encoder.encode(frame)[0]))[1:]:
            sent += 1
            yield struct.pack(">cBHBBHII", b"$", 0, 12 + len(unit), 0x80, 96, sent, 9000 * n, 1) + unit


@contextmanager
def rtsp_camera(colour):
    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            with suppress(OSError):
                while (request := self.rfile.readline().decode("latin-1"))[:1].isalpha():
                    head = b"".join(iter(lambda: self.rfile.readline().strip(), b"")).decode()
                    method, number = request.split()[0], re.search(r"CSeq: (\d+)", head)[1]
                    answer = _ANSWERS.get(method, "\r\n")
                    self.wfile.write(f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\n{answer}".encode())
                    if method == "PLAY":
                        self.wfile.write(b"".join(_packets(colour)))

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"rtsp://127.0.0.1:{server.server_address[1]}/table"
        server.shutdown()

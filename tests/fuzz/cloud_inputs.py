"""First inputs for the fuzz targets of LAS and PCD."""

import struct

import numpy as np

RECORD_BYTES = [20, 28, 26, 34, 57, 63, 30, 36, 38, 59, 67]
PCD = (
    "# .PCD v0.7\nVERSION 0.7\nFIELDS x y _ z h\nSIZE 4 8 1 2 8\nTYPE F F U I U\nCOUNT 1 1 3 1 2\n"
    "WIDTH 2\nHEIGHT 2\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 4\nDATA {}\n"
)


def record(user, number, body, length="H"):
    return struct.pack(f"<2x16sH{length}32x", user, number, len(body)) + body


def las(minor, point_format, extra=0, before=b"", after=b""):
    """Three points, between a variable-length record and an extended one."""
    size = {3: 235, 4: 375}.get(minor, 227)
    step = RECORD_BYTES[point_format] + extra
    points = np.random.default_rng(point_format).bytes(3 * step)
    head = bytearray(b"LASF".ljust(size, b"\0"))
    struct.pack_into("<BB", head, 24, 1, minor)
    struct.pack_into("<HIIBHI", head, 94, size, size + len(before), bool(before), point_format, step, 3)
    struct.pack_into("<6d", head, 131, 0.01, 0.01, 0.001, 6e5, 4e6, 0)
    if minor == 4:
        struct.pack_into("<QIQ", head, 235, size + len(before) + len(points), bool(after), 3)
    return bytes(head) + before + points + after


def lzf_literals(data):
    return b"".join(bytes([len(data[i : i + 32]) - 1]) + data[i : i + 32] for i in range(0, len(data), 32))


def cloud_inputs():
    fields = b"".join(
        struct.pack("<2xBB32s4xq64xd16xd48x", kind, options, name, -1, 0.25, 10)
        for kind, options, name in [(0, 2, b"raw"), (4, 25, b"height"), (19, 1, b"pair")]
    )
    points = np.arange(4 * 33, dtype="u1").tobytes()
    packed = lzf_literals(points[:100]) + bytes([0xE0, 32 - 9, 49])  # and a copy of 32 earlier bytes
    return {
        "las": [
            las(0, 1),
            las(2, 3, 12, before=record(b"LASF_Spec", 4, fields)),
            las(3, 5),
            las(4, 10, 12, after=record(b"LASF_Spec", 4, fields, "Q")),
        ],
        "pcd": [
            (PCD.format("ascii") + "1 2 3 4 5\nnan 2 0 0 0 3 4 5\n\n1.#QNAN 0 0 0 0\n4 5e1 6 7 8\n").encode(),
            PCD.format("binary").encode() + points + bytes(40),
            PCD.format("binary_compressed").encode() + struct.pack("<II", len(packed), len(points)) + packed,
            b"COLUMNS x y z\nPOINTS 2\nDATA ascii\n1 2 3\n4 5 6\n",
        ],
    }

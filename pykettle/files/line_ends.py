"""Changes the line ends of a file, a chunk at a time."""

from collections.abc import Iterable, Iterator


def with_line_ends(chunks: Iterable[bytes], end: bytes) -> Iterator[bytes]:
    """Each LF or CR LF becomes `end`. A CR alone stays."""
    held = b""
    for chunk in chunks:
        chunk = held + chunk
        held = b"\r" * chunk.endswith(b"\r")  # its LF may be in the next
        yield chunk.removesuffix(held).replace(b"\r\n", b"\n").replace(b"\n", end)
    yield held

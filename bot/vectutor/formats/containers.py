"""The container formats of Office files: ZIP, and OLE for legacy or encrypted files."""

from io import BytesIO

MEGABYTE = 1_000_000
OLE_SIGNATURE = b"\xd0\xcf\x11\xe0"
ZIP_SIGNATURE = b"PK\x03\x04"


def get_unpacked_size(archive: bytes) -> int:
    """Return the total size in bytes that the members of the ZIP file `archive` declare."""
    from zipfile import ZipFile

    return sum(member.file_size for member in ZipFile(BytesIO(archive)).infolist())

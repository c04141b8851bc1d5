"""Keeps an uploaded file in memory briefly, so that a button can import it again."""

from secrets import token_hex
from threading import Lock

from cachetools import TTLCache

from vectutor.core.options import Upload
from vectutor.errors import NotFoundError

TTL_MINUTES = 30
MAX_TOTAL_BYTES = 40 * 2**20
ENTRY_OVERHEAD_BYTES = 1_000

_lock = Lock()
_uploads: TTLCache[tuple[int, str], Upload] = TTLCache(
    MAX_TOTAL_BYTES, TTL_MINUTES * 60, getsizeof=lambda upload: upload.size + ENTRY_OVERHEAD_BYTES
)


def store_upload(server_id: int, file_name: str, content: bytes) -> str:
    """Keep `content` for the class `server_id`, and return the token that retrieves it."""
    token = token_hex(6)
    with _lock:
        _uploads[server_id, token] = Upload(file_name, len(content), lambda: content)
    return token


def get_stored_upload(server_id: int, token: str) -> Upload:
    """Return the upload that `store_upload` kept under `token`."""
    with _lock:
        upload = _uploads.get((server_id, token))
    if upload is None:
        raise NotFoundError(
            f"That file is no longer available (the limit is {TTL_MINUTES} minutes). "
            "Run the command again with the file."
        )
    return upload

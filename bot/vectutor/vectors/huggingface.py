"""Random access to files on the Hugging Face hub, through cached HTTP range requests."""

import io
import logging
import os
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vectutor.errors import UnavailableError
from vectutor.formats.atomic import write_atomically

if TYPE_CHECKING:
    from _typeshed import WriteableBuffer

logger = logging.getLogger(__name__)

BLOCK_BYTES = 8 << 20
CONNECT_TIMEOUT_SECONDS = 5
READ_TIMEOUT_SECONDS = 60
RETRY_DELAYS_SECONDS = (1, 2, 4, 8, 15)  # before each retry of one request
MAX_RETRY_AFTER_SECONDS = 300  # the length of the hub's rate limit window
TRANSIENT_STATUSES = {408, 429, *range(500, 600)}


class DownloadError(UnavailableError):
    """A download from the hub failed."""


class HubFile(NamedTuple):
    """One file at a pinned revision of a hub repository."""

    repository: str
    revision: str
    name: str

    def open_stream(self, cache_directory: Path) -> io.BufferedReader:
        """Open for reading. Blocks are kept in `cache_directory`, so a later call resumes."""
        return io.BufferedReader(_HttpRangeReader(self, cache_directory), BLOCK_BYTES)


class _RangeResponse(NamedTuple):
    content: bytes
    file_size: int


class _RequestError(Exception):
    def __init__(self, cause: str, *, is_transient: bool, retry_after_seconds: float = 0) -> None:
        super().__init__(cause)
        self.is_transient = is_transient
        self.retry_after_seconds = retry_after_seconds


class _HttpRangeReader(io.RawIOBase):
    """A seekable remote file. HfFileSystem would retry for half a minute without a network."""

    def __init__(self, file: HubFile, cache_directory: Path) -> None:
        from huggingface_hub import hf_hub_url

        self._file = file
        self._cache_directory = cache_directory
        endpoint = os.environ.get("HF_ENDPOINT", "").rstrip("/") or None
        self._url = hf_hub_url(
            file.repository, file.name, revision=file.revision, endpoint=endpoint
        )
        self._position = 0
        self._has_responded = False
        self._size = self._fetch_with_retries(0, 1).file_size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: WriteableBuffer) -> int:
        if self._position >= self._size:
            return 0
        view = memoryview(buffer)
        offset = self._position % BLOCK_BYTES
        content = self._read_block(self._position - offset)[offset : offset + len(view)]
        view[: len(content)] = content
        self._position += len(content)
        return len(content)

    def _read_block(self, start: int) -> bytes:
        stop = min(start + BLOCK_BYTES, self._size)
        path = self._cache_directory / f"{self._file.revision}-{self._file.name}-{start}"
        if path.exists() and path.stat().st_size == stop - start:
            return path.read_bytes()
        block = self._fetch_with_retries(start, stop).content
        self._cache_directory.mkdir(parents=True, exist_ok=True)
        with write_atomically(path, mode=0o666) as temporary_path:
            temporary_path.write_bytes(block)
        return block

    def _fetch_with_retries(self, start: int, stop: int) -> _RangeResponse:
        delays = iter(RETRY_DELAYS_SECONDS)
        while True:
            try:
                return self._fetch_range(start, stop)
            except _RequestError as error:
                message = (
                    f"Could not download {self._file.name} of {self._file.repository}: {error}."
                )
                delay = next(delays, None)
                exceeds_limit = error.retry_after_seconds > MAX_RETRY_AFTER_SECONDS
                if delay is None or exceeds_limit or not error.is_transient:
                    raise DownloadError(message) from error
                delay_seconds = max(delay, error.retry_after_seconds)
                logger.warning("%s Retrying in %.0f s.", message, delay_seconds)
                time.sleep(delay_seconds)

    def _fetch_range(self, start: int, stop: int) -> _RangeResponse:
        """Request the bytes from `start` up to `stop` once, or raise `_RequestError`."""
        from huggingface_hub.utils import build_hf_headers, get_session  # type: ignore[attr-defined]

        headers = {"Range": f"bytes={start}-{stop - 1}", "Accept-Encoding": "identity"}
        # Connect, read, write and pool timeouts.
        timeout = (
            CONNECT_TIMEOUT_SECONDS,
            READ_TIMEOUT_SECONDS,
            READ_TIMEOUT_SECONDS,
            READ_TIMEOUT_SECONDS,
        )
        try:
            with get_session().stream(
                "GET", self._url, headers=build_hf_headers() | headers, timeout=timeout
            ) as response:
                self._has_responded = True
                if response.status_code == 206:
                    file_size = int(response.headers["Content-Range"].rpartition("/")[2])
                    return _RangeResponse(response.read(), file_size)
        except Exception as error:  # the error types depend on huggingface_hub's HTTP library
            cause = str(error).rstrip(".") or type(error).__name__
            # Without any response the machine is probably offline, and retries only add delay.
            raise _RequestError(cause, is_transient=self._has_responded) from error
        if response.is_success:
            raise _RequestError("the server does not support range requests", is_transient=False)
        raise _RequestError(
            f"the hub answered {response.status_code} {response.reason_phrase}",
            is_transient=response.status_code in TRANSIENT_STATUSES,
            retry_after_seconds=_parse_retry_after(response.headers),
        )


def _parse_retry_after(headers: Mapping[str, str]) -> float:
    """Return the seconds named by Retry-After or by an exhausted RateLimit, or else 0."""
    retry_after = headers.get("Retry-After", "")
    if retry_after.isdecimal():
        return float(retry_after)
    if date := parsedate_tz(retry_after):
        return mktime_tz(date) - time.time()
    reset = re.search(r"\br=0;\s*t=(\d+)", headers.get("RateLimit", ""))
    return float(reset[1]) if reset else 0

"""Proxy lookup, retry delays and log formatting for the connection to Discord."""

import logging
from urllib.request import getproxies, proxy_bypass

import discord
from yarl import URL

from vectutor.errors import ConfigurationError

INITIAL_DELAY_SECONDS = 1
MAX_DELAY_SECONDS = 60


def get_retry_delay(failure_count: int) -> int:
    """Return the exponential back-off, in seconds, after `failure_count` consecutive failures."""
    return min(INITIAL_DELAY_SECONDS << (failure_count - 1), MAX_DELAY_SECONDS)


def get_proxy_url() -> str | None:
    """Return HTTPS_PROXY, unless NO_PROXY lists the API host. discord.py reads neither."""
    proxy = getproxies().get("https")
    if not proxy or proxy_bypass(URL(discord.http.Route.BASE).host or ""):
        return None
    try:
        url = URL(proxy if "://" in proxy else f"http://{proxy}")
    except ValueError:
        url = URL()
    if url.scheme not in ("http", "https") or not url.host:
        raise ConfigurationError("HTTPS_PROXY must look like http://proxy.example.org:3128.")
    return str(url)


def describe_error(error: BaseException | None) -> str:
    """Return `error` as one line, without the proxy URL, which may contain a password."""
    return str(error).partition(", url=")[0] or type(error).__name__


def remove_traceback(record: logging.LogRecord) -> bool:
    """Replace the traceback of a reconnection `record` with its cause. Used as a log filter."""
    if record.exc_info and "connect" in str(record.msg):
        record.msg = f"{record.getMessage()} ({describe_error(record.exc_info[1])})"
        record.args = None
        record.exc_info = None
    return True

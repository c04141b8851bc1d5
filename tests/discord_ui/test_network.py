import pytest

from vectutor.discord_ui.network import get_proxy_url, get_retry_delay
from vectutor.errors import ConfigurationError


@pytest.mark.parametrize(
    ("no_proxy", "expected"), [("example.org", "http://127.0.0.1:3128"), ("discord.com", None)]
)
def test_no_proxy_bypasses_proxy(monkeypatch, no_proxy, expected):
    monkeypatch.setenv("https_proxy", "127.0.0.1:3128")
    monkeypatch.setenv("no_proxy", no_proxy)
    assert get_proxy_url() == expected


def test_retry_delay_doubles_up_to_limit():
    assert [get_retry_delay(count) for count in (1, 2, 3, 7, 5000)] == [1, 2, 4, 60, 60]


def test_unsupported_proxy_scheme_is_rejected(monkeypatch):
    monkeypatch.setenv("https_proxy", "socks5://127.0.0.1:1080")
    monkeypatch.setenv("no_proxy", "example.org")
    with pytest.raises(ConfigurationError, match="HTTPS_PROXY"):
        get_proxy_url()

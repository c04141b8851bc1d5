import pytest

from vectutor.formats.text import decode_text, list_encoding_notices


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_utf8_or_marked_text_has_no_notice(encoding):
    assert list_encoding_notices("a.csv", "Zoë".encode(encoding)) == []


def test_notice_names_encoding_first_non_ascii_line_and_remedy():
    (notice,) = list_encoding_notices("a.csv", "Name\rAda\rZoë\rJosé".encode("cp1252"))
    assert "read as Windows-1252. Line 3 reads “Zoë”" in notice
    assert "save the file as UTF-8" in notice


def test_bytes_outside_windows_1252_are_not_detected_statistically():
    assert "Latin-1" in list_encoding_notices("a.csv", "Ångström".encode("mac_roman"))[0]


@pytest.mark.parametrize(("encoding", "word"), [("windows-1251", "собака"), ("windows-1252", "é")])
def test_html_declaration_selects_encoding(encoding, word):
    content = f'<meta charset="{encoding}"><p>{word}'.encode(encoding)
    assert word in decode_text(content, is_html=True)
    assert list_encoding_notices("a.html", content, is_html=True) == []

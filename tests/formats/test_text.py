import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vectutor.formats.text import (
    collapse_whitespace,
    decode_text,
    fold_text,
    remove_accents,
    remove_control_characters,
    remove_invisible_characters,
    remove_typesetting_artifacts,
)


@settings(derandomize=True)
@given(
    st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufeff")),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
)
def test_decode_round_trips_unicode_encodings(text, encoding):
    text = f"Müller,\xa0Zoë\u200b\r\n{text}"
    assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("text", ["", "Zoë", "“quoted” – 5 €", "name;id\nMüller;007\n"])
def test_decode_falls_back_to_windows_1252(text):
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize(
    ("normalize", "text", "expected"),
    [
        (fold_text, "Ｓtraße", "strasse"),
        (remove_accents, "Zoë’s café", "Zoe’s cafe"),
        (collapse_whitespace, " a\xa0\n b ", "a b"),
        (remove_invisible_characters, "\ufeffa\u200b\x00\r\nb", "a\r\nb"),
        (remove_control_characters, "a\u202e\x1b\ud800\r\n\tb", "a\n\tb"),
        (remove_typesetting_artifacts, "\uf0b7ﬁ\xad\nx\x1b[0m cafe\u0301", "fix café"),
    ],
)
def test_normalization(normalize, text, expected):
    assert normalize(text) == expected

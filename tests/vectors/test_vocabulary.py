import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vectutor.vectors.table import WordVectors
from vectutor.vectors.vocabulary import UnknownWordsError
from vectutor.vectors.word_list import WordList, normalize_word

STORED_WORDS = ["Polish", "polish", "new-york", "New_York", "Oslo", "e-mail", "-", "café", "Straße"]
VOCABULARY = WordVectors.of({word: [1, 0] for word in STORED_WORDS}).vocabulary


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("polish", "polish"),
        ("Polish", "Polish"),
        ("POLISH", "Polish"),
        ("oslo", "Oslo"),
        ("new york", "New_York"),
        ("New-York", "new-york"),
        ("E mail", "e-mail"),
        ("cafe\u0301", "café"),
        ("STRASSE", "Straße"),
        ("-", "-"),
        ("_", None),
        (" ", None),
        ("", None),
        ("osl", None),
    ],
)
def test_find_prefers_exact_match_then_case_then_separator(text, expected):
    assert VOCABULARY.find(text) == expected


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text("aAß_- é\u0301İΣ\r😀", min_size=1, max_size=3), min_size=1, unique=True))
def test_word_list_matches_builtin_list(expected):
    words = WordList.from_words(expected)
    assert (list(words), words[-1], words[1:3]) == (expected, expected[-1], expected[1:3])
    assert (words[::-2], words[99:]) == (expected[::-2], expected[99:])
    assert [words.index(word) for word in expected] == [*range(len(expected))]
    assert "b" not in words
    prefix = expected[0][0]
    expected_rows = [
        row
        for row, word in enumerate(expected)
        if normalize_word(word).startswith(normalize_word(prefix))
    ]
    assert sorted(words.find_rows_with_prefix(prefix)) == expected_rows


@pytest.mark.parametrize("prefix", ["", "s", "Kin", "zzzzzzzzq"])
def test_completion_lists_frequent_words_first(glove, prefix):
    expected = [word for word in glove.words if word.startswith(prefix.lower())]
    assert glove.vocabulary.complete(prefix) == expected[:25]


@pytest.mark.parametrize(
    ("typo", "expected"),
    [
        ("kign", "king"),
        ("Qeen", "queen"),
        ("womna", "woman"),
        ("nurce", "nurse"),
        ("enginer", "engineer"),
        ("frnace", "france"),
        ("dgo", "dog"),
        ("langauge", "language"),
        ("embeding", "embedding"),
    ],
)
def test_first_suggestion_is_intended_word(glove, typo, expected):
    assert glove.vocabulary.spellings(typo)[0] == expected


def test_error_names_every_unknown_word(glove):
    with pytest.raises(UnknownWordsError) as raised:
        glove.vocabulary.resolve_words(["kign", "man"])
    assert str(raised.value) == 'glove-50 does not know "kign". Did you mean king, kin or sign?'
    with pytest.raises(
        UnknownWordsError, match=r'"kign" or "womna".*For "womna", did you mean woman'
    ):
        glove.vocabulary.resolve_words(["kign", "man", "womna"])


def test_error_message_is_bounded_for_many_unknown_words(glove):
    unknown_words = ["x" * 6000, *(f"dogq{number}" for number in range(1000))]
    with pytest.raises(UnknownWordsError, match="981 more") as raised:
        glove.vocabulary.resolve_words(unknown_words)
    assert [*raised.value.spellings] == unknown_words
    assert len(str(raised.value)) < 600

from dataclasses import replace

import pytest

from support.word_helpers import draw_chart
from vectutor.core.request import Caller, Request
from vectutor.core.runner import get_completions
from vectutor.core.word_filter import MASKED, get_word_filter
from vectutor.errors import LimitExceededError
from vectutor.features.admin.commands.class_settings import MAX_CUSTOM_WORDS
from vectutor.features.catalog import REGISTRY


def list_words(reply):
    return [result["word"] for result in reply.data["results"]]


def set_masked_word_count(app, terminal, count):
    words = tuple(f"word{index}" for index in range(count))
    app.class_settings.update_settings(
        terminal.session.server_id, lambda settings: replace(settings, masked_words=words)
    )


def test_unrequested_term_is_masked_in_reply_menu_and_chart(terminal):
    reply = terminal("/similar schoolgirl")
    assert list_words(reply)[2] == MASKED
    assert "raping" not in repr(reply)
    chart_reply = terminal.session.run_command(
        REGISTRY.commands["similar-draw"], {"words": "schoolgirl"}
    )
    figure = draw_chart(chart_reply)
    labels = [
        text.get_text() for text in figure.findobj(lambda artist: hasattr(artist, "get_text"))
    ]
    assert "schoolgirls" in labels
    assert "raping" not in labels


def test_requested_terms_are_shown(terminal):
    assert "molestation" in list_words(terminal("/similar Rape"))


def test_class_can_allow_or_always_mask_term(terminal):
    terminal("/class allow raping")
    assert "raping" in list_words(terminal("/similar schoolgirl"))
    terminal("/class mask molestation")
    assert "molestation" not in list_words(terminal("/similar rape"))


def test_terms_stay_in_text_that_is_not_from_word_vectors(app):
    request = Request(app, Caller(0, 0, 1, "student"))
    assert request.word_filter("The rape crisis line") == "The rape crisis line"


def test_autocomplete_offers_term_only_if_typed(app):
    def complete(text):
        request = Request(app, Caller(0, 0, 1, "student"))
        return get_completions(REGISTRY.commands["similar"], "words", request, text)

    assert "rapid" in complete("rap")
    assert "rape" not in complete("rap")
    assert complete("rape")[0] == "rape"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Doo-wop, wop", f"Doo-wop, {MASKED}"),
        ("jailbait NAMBLA hymie", f"{MASKED} {MASKED} {MASKED}"),
        ("anti-wop", f"anti-{MASKED}"),
    ],
)
def test_packaged_filter_masks_words_and_keeps_allowed_compounds(text, expected):
    assert get_word_filter()(text) == expected


def test_class_can_allow_or_mask_compound():
    assert not get_word_filter(allowed=("cock-up",)).has_masked_word("a cock-up")
    assert get_word_filter(added=("doo-wop",))("doo-wop") == MASKED


def test_word_limit_cannot_be_exceeded_and_undo_frees_entry(app, terminal):
    set_masked_word_count(app, terminal, MAX_CUSTOM_WORDS - 1)
    assert isinstance(terminal("/class mask dog cat").error, LimitExceededError)
    assert not terminal("/class mask dog").failed
    assert not terminal("/class allow dog").failed
    assert not terminal("/class mask cat").failed


def test_class_over_word_limit_can_shrink(app, terminal):
    set_masked_word_count(app, terminal, MAX_CUSTOM_WORDS + 5)
    assert isinstance(terminal("/class mask dog").error, LimitExceededError)
    assert not terminal("/class allow word1 word2").failed
    settings = app.class_settings.load_settings(terminal.session.server_id)
    assert (len(settings.masked_words), settings.allowed_words) == (MAX_CUSTOM_WORDS + 3, ())

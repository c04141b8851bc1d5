import json

import pytest

from support.harness import get_button_labels, get_message_text
from vectutor.core.reply import Choice, Code, Form, FormField, Menu, Reply
from vectutor.discord_ui import interaction_handler
from vectutor.discord_ui.delivery import OPEN_FORM_LABEL

CHOICES = [Choice("A dog", "dog"), Choice("A cat", "cat"), Choice("shit @everyone", "fish")]
FORM = Form("similar", [FormField("words", "Your word", value="dog")], {"count": 3})


@pytest.mark.parametrize("source", ["", "x" * 200], ids=["inline", "saved"])
async def test_menu_passes_several_values_after_restart(
    bot_harness, run_as_student, patch_command, source
):
    menu = Menu("Choose", "similar", "words", CHOICES, {"model": source or None}, max_values=2)
    patch_command("privacy", lambda request: Reply("Animals", menus=[menu]))
    patch_command("similar", lambda request, words, model="": Reply(words, [model]))
    message = (await run_as_student("privacy")).response
    labels = [option["label"] for option in message.components[0]["components"][0]["options"]]
    assert labels == ["A dog", "A cat", "[masked] @\u200beveryone"]
    await bot_harness.restart_bot()
    result = await bot_harness.student.select(message, ["dog", "cat"])
    assert get_message_text(result).endswith(f"dog|cat\n{source}".strip())


async def test_slash_command_opens_form_that_shows_its_question(
    bot_harness, run_as_student, patch_command
):
    body = ["Is *this* shit?", Code("x = 1")]
    patch_command("privacy", lambda request: Reply("Question 1", body, form=FORM))
    shown = await run_as_student("privacy")
    text_display, label = shown.modal["components"]
    assert shown.modal["title"] == "Question 1"
    assert text_display["content"] == "Is \\*this\\* [masked]?\n```python\nx = 1\n```".replace(
        "[masked]", "\\[masked\\]"
    )
    assert (label["label"], label["component"]["value"]) == ("Your word", "dog")
    result = await bot_harness.student.submit_modal(shown, {"words": "dog"})
    assert "cat" in get_message_text(result)


async def test_form_field_with_choices_submits_several_values(
    bot_harness, run_as_student, patch_command
):
    form = Form("similar", [FormField("words", choices=CHOICES, max_values=3)])
    patch_command("privacy", lambda request: Reply("Choose", form=form))
    patch_command("similar", lambda request, words: Reply(words))
    shown = await run_as_student("privacy")
    assert "shit" not in json.dumps(shown.modal)
    result = await bot_harness.student.submit_modal(shown, {"words": ["dog", "cat"]})
    assert get_message_text(result).endswith("dog|cat")


async def test_deferred_form_becomes_a_button(
    bot_harness, run_as_student, patch_command, monkeypatch
):
    patch_command("privacy", lambda request: Reply("Question 1", ["Why?"], form=FORM))
    with monkeypatch.context() as patch:
        patch.setattr(interaction_handler, "DEFER_AFTER_SECONDS", 0)
        result = await run_as_student("privacy")
    assert get_button_labels(result) == [OPEN_FORM_LABEL]
    shown = await bot_harness.student.click(result.response, label=OPEN_FORM_LABEL)
    assert shown.modal["title"] == "Question 1"

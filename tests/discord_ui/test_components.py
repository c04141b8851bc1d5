from support.harness import get_message_text
from vectutor.core.reply import Button
from vectutor.discord_ui.components import (
    SAVED_PAYLOAD_PREFIX,
    build_view,
    deserialize_button,
    get_payload,
)


def test_button_round_trips_through_custom_id():
    options = {"words": 'a {b}: "é"', "count": 3, "unset": None}
    view = build_view([Button("", "lab odd", options, modal_fields=["why"])])
    button = deserialize_button(get_payload(view.to_components()[0]["components"][0]["custom_id"]))
    assert button.command == "lab odd"
    assert button.modal_fields == ["why"]
    assert button.options == {"words": 'a {b}: "é"', "count": 3, "why": None}


def test_new_row_starts_after_five_buttons_or_on_request():
    buttons = [Button("Next", "help", new_row=index in (0, 7)) for index in range(8)]
    assert [len(row["components"]) for row in build_view(buttons).to_components()] == [5, 2, 1]


async def test_oversized_button_works_after_restart(bot_harness, run_as_student, run_as_instructor):
    words = "international " * 4
    await run_as_student("similar", words=words)
    summary = await run_as_instructor("review summary", word=words, student=bot_harness.student)
    custom_id = summary.response.components[0]["components"][0]["custom_id"]
    assert get_payload(custom_id).startswith(SAVED_PAYLOAD_PREFIX)
    await bot_harness.restart_bot()
    result = await bot_harness.instructor.click(summary.response, label="Confusions")
    assert "international" in get_message_text(result)

"""Access checks on commands, buttons and completions."""

from support.harness import get_message_text
from vectutor.core.command import Access
from vectutor.core.request import ACCESS_DENIED_MESSAGES, Caller, Request
from vectutor.core.runner import Invocation, get_completions, run_command
from vectutor.discord_ui.messages import ERROR_COLOUR, SUCCESS_COLOUR
from vectutor.errors import PermissionDeniedError
from vectutor.features.catalog import REGISTRY


async def test_student_is_denied_every_staff_slash_command(
    slash_commands, build_required_options, run_as_student
):
    staff_commands = [command for command in slash_commands if command.access > Access.STUDENT]
    assert staff_commands
    for command in staff_commands:
        result = await run_as_student(command.name, **build_required_options(command))
        assert result.ephemeral
        assert get_message_text(result) == ACCESS_DENIED_MESSAGES[command.access]
        assert not result.response.attachments


def test_student_is_denied_every_staff_button_and_completion(app):
    request = Request(app, Caller(5, 6, 7, "student", roles=frozenset({8})))
    staff_commands = [
        command for command in REGISTRY.commands.values() if command.access > Access.STUDENT
    ]
    assert staff_commands
    for command in staff_commands:
        reply = run_command(Invocation(command, request, {})).reply
        assert isinstance(reply.error, PermissionDeniedError), command.name
        assert not any(get_completions(command, name, request, "") for name in command.parameters)


async def test_role_change_applies_immediately_including_old_buttons(
    bot_harness, run_as_instructor
):
    role = bot_harness.guild.create_role("Assistant")
    assistant = bot_harness.add_member("assistant", role)
    await run_as_instructor("class staff", role=role)
    summary = await bot_harness.run_command(assistant, "review summary")
    assert summary.response.embeds[0].colour.value == SUCCESS_COLOUR
    result = await bot_harness.run_command(assistant, "class staff", role=role)
    assert get_message_text(result) == ACCESS_DENIED_MESSAGES[Access.MANAGER]

    await run_as_instructor("class staff", role=role, remove=True)
    result = await assistant.click(summary.response, label="Confusions")
    assert get_message_text(result) == ACCESS_DENIED_MESSAGES[Access.STAFF]
    assert not await assistant.autocomplete(bot_harness.channel, "review recent", "period", "")


async def test_everyone_role_cannot_be_staff(bot_harness, run_as_instructor):
    result = await run_as_instructor("class staff", role=bot_harness.guild.default_role)
    assert result.response.embeds[0].colour.value == ERROR_COLOUR
    assert not bot_harness.app.class_settings.load_settings(bot_harness.guild.id).staff_roles

import pytest

from vectutor.features.catalog import REGISTRY


@pytest.mark.parametrize("word", ["tiktok", "猫"])
def test_reply_describes_training_text(terminal, word):
    text = str(terminal(f"/similar {word}"))
    assert "up to 2014" in text
    assert ("not in the Latin script" in text) == (word == "猫")


@pytest.mark.parametrize(
    ("line", "expected_title"),
    [
        ("/analogy Kign man woman", "king − man + woman = ?"),
        ("/compare king-man, queen-woman", "king − man and queen − woman"),
    ],
)
def test_first_button_repeats_corrected_command(terminal, line, expected_title):
    button = terminal(line).buttons[0]
    reply = terminal.session.run_command(REGISTRY.commands[button.command], button.options)
    assert reply.title == expected_title


def test_subword_pieces_are_offered_if_command_exists(terminal):
    commands = [button.command for button in terminal("/similar tiktok").buttons]
    assert ("lab tokens" in commands) == ("lab tokens" in REGISTRY.commands)

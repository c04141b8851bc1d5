from vectutor.core.reply import Reply
from vectutor.discord_ui.messages import build_message


def test_overlong_reply_is_truncated_and_attached_whole():
    lines = [f"line {number} " + "x" * 90 for number in range(100)]
    message = build_message(Reply("Long", lines))
    assert len(message["embed"].description) <= 4096
    assert message["files"][0].fp.read().decode().splitlines()[1:] == lines
    assert message["allowed_mentions"].to_dict() == {"parse": []}

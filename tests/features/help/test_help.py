import pytest

from support.harness import get_button_labels, get_message_text
from vectutor.errors import NotFoundError
from vectutor.features.catalog import REGISTRY
from vectutor.features.help.articles import list_titles
from vectutor.features.help.commands import EXAMPLES


async def test_example_buttons_run_their_commands(bot_harness):
    student = bot_harness.student
    overview = await bot_harness.run_command(student, "help")
    assert get_button_labels(overview)[-len(EXAMPLES) :] == list(EXAMPLES)
    for label in EXAMPLES:
        result = await student.click(overview.response, label=label)
        assert "Model:" in get_message_text(result)


async def test_overview_lists_staff_commands_only_for_staff(bot_harness):
    student_overview = await bot_harness.run_command(bot_harness.student, "help")
    staff_overview = await bot_harness.run_command(bot_harness.instructor, "help")
    assert "/class" not in get_message_text(student_overview)
    assert "/class" in get_message_text(staff_overview)


async def test_autocomplete_ignores_case_and_leading_slash(bot_harness):
    choices = await bot_harness.student.autocomplete(bot_harness.channel, "help", "topic", "/Ana")
    assert [choice["value"] for choice in choices][:2] == [
        "analogy",
        "analogies as vector arithmetic",
    ]


def test_command_topic_lists_its_options(terminal):
    reply = terminal("/help analogy")
    assert reply.title == "/analogy"
    assert len(reply.body) == 1 + len(REGISTRY.commands["analogy"].parameters)
    assert "expected (optional)" in str(reply)


def test_group_topic_lists_its_commands(terminal):
    headings = [str(block) for block in terminal("/help lab").body[::2]]
    assert "/lab weat" in headings
    assert headings == [f"/{name}" for name in REGISTRY.get_group_commands("lab")]


@pytest.mark.parametrize("topic", ["zzxq", "similar-draw"])
def test_unknown_or_hidden_topic_is_not_found(terminal, topic):
    assert isinstance(terminal(f"/help {topic}").error, NotFoundError)


@pytest.mark.parametrize(
    ("topic", "article"),
    [
        ("cosine", "cosine-similarity"),
        ("Dot product", "cosine-similarity"),
        ("PCA", "pca"),
        ("t-SNE", "t-sne"),
        ("skip gram", "skip-gram"),
        ("antonym", "antonyms"),
    ],
)
def test_concept_topic_shows_its_article(terminal, topic, article):
    assert terminal(f"/help {topic}").data["source"] == f"handbook/{article}.md"


def test_every_article_is_found_by_its_title(terminal):
    for title in list_titles():
        assert terminal(f"/help {title}").title.lower() == title


async def test_group_topic_shows_a_student_only_their_commands(bot_harness):
    text = get_message_text(
        await bot_harness.run_command(bot_harness.student, "help", topic="homework")
    )
    assert "/homework open" in text
    assert "/homework set" not in text

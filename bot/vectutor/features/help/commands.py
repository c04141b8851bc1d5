"""/help: runnable examples, and the options of each command that the caller may use."""

from collections.abc import Iterable
from typing import Annotated

from vectutor.core.command import ACCESS_PREFIXES, Access, Command, define_command
from vectutor.core.formatting import truncate_text
from vectutor.core.options import Option, Parameter
from vectutor.core.reply import Block, Button, Heading, Reply
from vectutor.core.request import Request
from vectutor.core.runner import TOUR_HINT
from vectutor.errors import NotFoundError
from vectutor.features.help.articles import find_articles, list_titles, render_article

INTRODUCTION_MESSAGE = (
    "Every word is a list of numbers: a point in space. Words used in similar contexts end up "
    "close together. Guess each answer before you ask."
)
EXAMPLES = {
    "/similar dog": "Which words are nearest? Then try hot: is cold near or far?",
    "/analogy king man woman": "king − man + woman, or man is to king as woman is to what?",
    "/bias nurse": "Did the model pick up a stereotype from its text?",
    "/search why exclude the inputs": "Ask the handbook and your course's notes.",
}


def complete_topic(request: Request, text: str) -> Iterable[str]:
    """Return the caller's help topics in which a word starts with `text`."""
    prefix = _normalize_topic(text)
    topics = [*_list_topics(request), *list_titles()]
    matches = [topic for topic in topics if f" {prefix}" in f" {topic}"]
    return sorted(dict.fromkeys(matches), key=lambda topic: not topic.startswith(prefix))


@define_command("help", "Learn by example what this bot can do")
def show_help(
    request: Request,
    topic: Annotated[
        str | None,
        Option(
            "A command or a concept, such as analogy or cosine", complete_topic, positional=True
        ),
    ] = None,
) -> Reply:
    """Describe the command, group or concept `topic`, or show the overview if there is none."""
    if topic:
        return _render_topic(request, _normalize_topic(topic))
    return _render_overview(request)


def _render_overview(request: Request) -> Reply:
    body: list[Block] = [INTRODUCTION_MESSAGE, ""]
    buttons = []
    if request.app.registry.has_command("tour"):
        body += [TOUR_HINT, ""]
        buttons.append(Button("Take the tour", "tour", style="primary"))
    for example, description in EXAMPLES.items():
        name, _, argument = example.removeprefix("/").partition(" ")
        first_option = next(iter(request.app.registry.commands[name].parameters))
        body += [Heading(example), description]
        buttons.append(Button(example, name, {first_option: argument}))
    example_names = {button.command for button in buttons}
    student_topics = _list_topics(request, max_access=Access.STUDENT)
    other_topics = [f"/{topic}" for topic in student_topics if topic not in example_names]
    body += ["", f"Also: {', '.join(other_topics)}."]
    if staff_topics := [
        f"/{topic}" for topic in _list_topics(request) if topic not in student_topics
    ]:
        body.append(f"For staff: {', '.join(staff_topics)}.")
    return Reply(
        "Word embeddings, by experiment",
        body,
        footnotes=["/help analogy explains a command, and /help cosine a concept."],
        buttons=buttons,
    )


def _render_topic(request: Request, topic: str) -> Reply:
    registry = request.app.registry
    group_name = topic.partition(" ")[0]
    if topic in list_titles() and not registry.has_command(topic):
        return render_article(find_articles(topic))
    group = _filter_visible_commands(request, registry.get_group_commands(group_name).values())
    commands = [command for command in group if command.name == topic] or group
    if not commands:
        if sources := find_articles(topic):
            return render_article(sources)
        raise NotFoundError(
            f"There is no command /{truncate_text(topic, 40)}, and no article of that name. "
            "/search answers a question. "
            f"Set topic to one of: {', '.join(_list_topics(request))}."
        )
    if len(commands) == 1:
        (command,) = commands
        option_lines = map(_describe_parameter, command.parameters.values())
        return Reply(f"/{command.name}", [_describe_command(command), *option_lines])
    body: list[Block] = []
    for command in commands:
        body += [Heading(f"/{command.name}"), _describe_command(command)]
    footnote = f"/help {commands[0].name} lists a command's options."
    return Reply(registry.groups[group_name], body, footnotes=[footnote])


def _describe_command(command: Command) -> str:
    return ACCESS_PREFIXES.get(command.access, "") + command.help


def _describe_parameter(parameter: Parameter) -> str:
    label = parameter.name if parameter.required else f"{parameter.name} (optional)"
    line = f"• {label}: {parameter.option.help}"
    if parameter.choices:
        line += f" ({', '.join(parameter.choices)})"
    return line


def _normalize_topic(text: str) -> str:
    return text.strip("/ ").lower()


def _list_topics(request: Request, max_access: Access = Access.OPERATOR) -> list[str]:
    commands = _filter_visible_commands(request, request.app.registry.commands.values())
    names = (command.name for command in commands if command.access <= max_access)
    return list(dict.fromkeys(name.split()[0] for name in names))


def _filter_visible_commands(request: Request, commands: Iterable[Command]) -> list[Command]:
    access_levels = {access for access in Access if request.has_access(access)}
    is_terminal = Access.OPERATOR in access_levels
    return [
        command
        for command in commands
        if command.access in access_levels
        and (not command.hidden if is_terminal else command.is_slash)
    ]

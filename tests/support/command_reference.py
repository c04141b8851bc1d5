"""Writes docs/commands.md from the declared commands."""

from pathlib import Path

from vectutor.core.command import Access
from vectutor.features.catalog import REGISTRY

PAGE = Path(__file__).parents[2] / "docs" / "commands.md"
INTRODUCTION = """\
# Command reference

Options in **bold** are required. `/help COMMAND` and `vectutor COMMAND --help` explain each one.
"""
HEADINGS = {
    Access.STUDENT: "Everyone",
    Access.STAFF: "Staff",
    Access.MANAGER: "People with Manage Server",
    Access.OPERATOR: "The operator, on the command line",
}


def build_reference():
    lines = [INTRODUCTION]
    for access, heading in HEADINGS.items():
        lines += [f"## {heading}\n", "| Command | Does | Options |", "|---|---|---|"]
        for command in REGISTRY.commands.values():
            if command.access is access and not command.hidden:
                options = ", ".join(map(_format_parameter, command.parameters.values()))
                group_name = command.name.rpartition(" ")[0]
                in_discord = command.is_slash and group_name not in REGISTRY.commands
                name = f"/{command.name}" if in_discord else f"vectutor {command.name}"
                lines.append(f"| `{name}` | {command.help} | {options} |")
        lines.append("")
    return "\n".join(lines)


def _format_parameter(parameter):
    name = f"**{parameter.name}**" if parameter.required else parameter.name
    return f"{name} ({', '.join(parameter.choices)})" if parameter.choices else name


if __name__ == "__main__":
    PAGE.write_text(build_reference(), encoding="utf-8")

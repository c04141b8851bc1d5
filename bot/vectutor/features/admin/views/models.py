"""Renders the list of models and the result of an installation."""

from collections.abc import Sequence
from typing import Any

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.formatting import format_count
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.vectors.catalogue import CATALOGUE
from vectutor.vectors.importing import ImportReport
from vectutor.vectors.store import ModelInfo

CATALOGUE_NAMES = ", ".join(CATALOGUE)


def render_model_list(
    models: Sequence[ModelInfo], active_name: str | None, *, is_operator: bool
) -> Reply:
    """Render `models`. Only the operator sees a model's error message, which contains a path."""
    footnotes = []
    if models:
        footnotes.append("To ask another one, add the model option: /similar dog model:NAME")
    if is_operator:
        footnotes.append(
            f"`vectutor models add NAME` installs {CATALOGUE_NAMES}. Add FILE for your own."
        )
    lines = [_describe_model(model, active_name, is_operator=is_operator) for model in models]
    return Reply(
        "Models",
        lines or ["None yet."],
        footnotes=footnotes,
        data={"models": [_serialize_model(model, is_operator=is_operator) for model in models]},
        model=active_name,
    )


def render_installed_model(request: Request, report: ImportReport, owner: str | None) -> Reply:
    """Render `report`, the classes that can use the model, and an example command."""
    vectors = request.app.models.open_model(report.name, owner)
    example_word = "dog" if "dog" in vectors else "WORD"
    example = f"vectutor similar {example_word} --model {report.name}"
    if owner is None:
        visibility = "Every class can use it"
    elif owner == str(PRACTICE_SERVER_ID):
        visibility = "Only the terminal's practice class can use it (--server picks another)"
    else:
        visibility = f"Only class {owner} can use it"
        example += f" --server {owner}"
    return Reply(
        f"Installed {report.name}: {_format_shape(report)}",
        [*report.warnings, f"{visibility}, and a running bot needs no restart."],
        footnotes=[f"Try it: {example}"],
        data={
            "name": report.name,
            "size": report.size,
            "dimensions": report.dimensions,
            "warnings": report.warnings,
        },
        model=report.name,
    )


def _describe_model(model: ModelInfo, active_name: str | None, *, is_operator: bool) -> str:
    labels = []
    if active_name and model.name == active_name.lower():
        labels.append("in use")
    if model.owner:
        labels.append("this class only")
    name = f"{model.name} ({', '.join(labels)})" if labels else model.name
    if not model.problem:
        return f"{name}: {_format_shape(model)}, from {model.source}"
    if is_operator:
        return f"{name}: {model.problem}"
    return f"{name}: out of order. Tell the operator."


def _serialize_model(model: ModelInfo, *, is_operator: bool) -> dict[str, Any]:
    return {
        "name": model.name,
        "size": model.size,
        "dimensions": model.dimensions,
        "source": model.source,
        "owner": model.owner,
        "problem": model.problem if is_operator else bool(model.problem),
    }


def _format_shape(model: ModelInfo | ImportReport) -> str:
    return f"{format_count(model.size, 'word')} × {format_count(model.dimensions, 'dimension')}"

"""Prevents the removal of a model that a class, an assignment or the settings depend on."""

from vectutor.core.class_settings import PRACTICE_SERVER_ID
from vectutor.core.request import Request
from vectutor.errors import InvalidStateError
from vectutor.vectors.store import ModelInfo


def require_unused_model(request: Request, model: ModelInfo) -> None:
    """Raise `InvalidStateError`, naming the dependent, if anything depends on `model`."""
    _require_no_class(request, model)
    _require_no_open_assignment(request, model)
    default_name = (request.app.settings.model or "").strip().lower()
    if model.owner is None and model.name == default_name:
        raise InvalidStateError(
            f"VECTUTOR_MODEL makes {model.name} the default of new classes. Change it first."
        )


def _require_no_class(request: Request, model: ModelInfo) -> None:
    server_ids = [
        settings.server_id
        for settings in request.app.class_settings.list_settings()
        if (settings.model or "").lower() == model.name
        and _is_visible(request, model, settings.server_id)
    ]
    if server_ids:
        raise InvalidStateError(
            f"{model.name} is the model of {', '.join(map(_format_class, server_ids))}. Give each "
            f"another one first, with `vectutor class model NAME --server {server_ids[0]}`."
        )


def _require_no_open_assignment(request: Request, model: ModelInfo) -> None:
    # Imported here so that the other `models` commands do not load the homework package.
    from vectutor.features.homework.repository.assignments import list_assignments_using_model

    with request.database.read() as connection:
        assignments = list_assignments_using_model(connection, model.name, request.now)
    for assignment in assignments:
        if _is_visible(request, model, assignment.server_id):
            raise InvalidStateError(
                f"{model.name} grades {assignment.name} in {_format_class(assignment.server_id)}, "
                "which is still open. Remove the model after the assignment closes."
            )


def _is_visible(request: Request, model: ModelInfo, server_id: int) -> bool:
    # A class's private model may have the same name as another, so names are not compared.
    return model in request.app.models.list_models(str(server_id))


def _format_class(server_id: int) -> str:
    return "the practice class" if server_id == PRACTICE_SERVER_ID else f"class {server_id}"

"""The command that creates an assignment."""

import secrets
from dataclasses import replace
from typing import Annotated, NamedTuple

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count, format_local_time
from vectutor.core.options import Option
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.core.word_options import ModelOption
from vectutor.errors import InvalidOptionError
from vectutor.features.audit.repository import AuditLog
from vectutor.features.homework.assignment_spec import (
    CHALLENGE_CHOICES,
    SEED_BITS,
    AssignmentSpec,
    assign_item_numbers,
    build_model_items,
    parse_challenge_names,
)
from vectutor.features.homework.date_options import handle_ambiguous_dates, parse_date_option
from vectutor.features.homework.models import (
    MAX_ITEMS,
    MAX_TITLE_LENGTH,
    Assignment,
    AssignmentItem,
)
from vectutor.features.homework.options import (
    AttemptsOption,
    InstantFeedbackOption,
    LateDaysOption,
    LatePenaltyOption,
    OpensOption,
)
from vectutor.features.homework.policy import SubmissionPolicy
from vectutor.features.homework.release import preserve_visible_marks
from vectutor.features.homework.repository.assignments import (
    get_next_assignment_number,
    list_assignments,
    load_assignment,
    save_assignment,
)
from vectutor.features.homework.validation import (
    INSTANT_FEEDBACK_ATTEMPTS,
    check_late_penalty,
    check_not_duplicate,
    describe_shared_questions,
)
from vectutor.features.homework.views.schedule import render_new_assignment
from vectutor.features.questions.options import complete_pack
from vectutor.features.questions.packs import (
    normalize_pack_name,
    sample_questions,
)
from vectutor.features.questions.repository import load_pack
from vectutor.features.quiz.repository.quizzes import (
    list_asked_questions,
    list_locked_quiz_questions,
    list_quizzes,
)
from vectutor.formats.dates import START_OF_DAY

DEFAULT_MAX_ATTEMPTS = 3


class PackSample(NamedTuple):
    """Unnumbered pack items, with a warning for each way that students could learn their keys."""

    items: list[AssignmentItem]
    warnings: list[str]


def complete_challenges(request: Request, text: str) -> list[str]:
    """Complete the last of the challenge names in `text`."""
    *chosen_names, fragment = text.lower().replace(",", " ").split(" ")
    return [
        " ".join([*filter(None, chosen_names), name])
        for name in CHALLENGE_CHOICES
        if fragment in name and name not in chosen_names
    ]


@define_command(
    "homework set", "Set homework. A due date alone sets the built-in one", access=Access.STAFF
)
@handle_ambiguous_dates("homework set")
def create_assignment(
    request: Request,
    due: Annotated[str, Option("Such as Friday 5pm, 14 March or in 2 weeks", max_length=60)],
    title: Annotated[
        str | None, Option("Its name in the gradebook", max_length=MAX_TITLE_LENGTH)
    ] = None,
    pack: Annotated[
        str | None, Option("A question pack, or several with commas between", complete_pack)
    ] = None,
    count: Annotated[
        int | None, Option("How many of the pack's questions (all)", minimum=1, maximum=MAX_ITEMS)
    ] = None,
    generated: Annotated[
        int | None, Option("How many questions to make for each student", minimum=0, maximum=20)
    ] = None,
    challenges: Annotated[
        str | None, Option("Find-an-example tasks, by name, or all", complete_challenges)
    ] = None,
    opens: OpensOption = None,
    attempts: AttemptsOption = None,
    late_days: LateDaysOption = None,
    late_penalty: LatePenaltyOption = None,
    instant_feedback: InstantFeedbackOption = None,
    model: ModelOption = None,
) -> Reply:
    """Create an assignment from packs, generated questions and challenges."""
    due_at = parse_date_option(request, "due", due)
    due_text = format_local_time(request, due_at)
    if due_at <= request.now:
        raise InvalidOptionError(
            f"The due time “{due}” is {due_text}, which has passed. Give a future time."
        )
    default_attempts = INSTANT_FEEDBACK_ATTEMPTS if instant_feedback else DEFAULT_MAX_ATTEMPTS
    policy = SubmissionPolicy(
        opens_at=parse_date_option(request, "opens", opens or "now", START_OF_DAY),
        due_at=due_at,
        time_zone=request.class_settings.time_zone,
        max_attempts=attempts or default_attempts,
        late_days=late_days or 0,
        late_penalty=late_penalty or 0,
        instant_feedback=bool(instant_feedback),
    )
    check_late_penalty(policy)
    spec = _build_assignment_spec(pack, count, generated, challenges)
    seed = secrets.randbits(SEED_BITS)
    items, warnings = _sample_pack_items(request, spec, seed)
    model_name = None
    if spec.needs_model:
        vectors = request.get_vectors(model)
        is_hidden = request.class_settings.word_filter.has_masked_word
        items += build_model_items(spec, vectors, seed, is_hidden)
        model_name = vectors.name

    with AuditLog.begin_transaction(request) as audit_log:
        preserve_visible_marks(audit_log.connection, request.server_id, request.now)
        existing = list_assignments(audit_log.connection, request.server_id)
        assignment = Assignment(
            server_id=request.server_id,
            number=get_next_assignment_number(audit_log.connection, request.server_id),
            title=title or spec.title,
            model=model_name,
            seed=seed,
            policy=policy,
            items=assign_item_numbers(items),
        )
        check_not_duplicate(request, assignment, existing)
        save_assignment(audit_log.connection, assignment)
        audit_log.record_change(assignment.label, f"set, due {due_text}")
        # Reloaded with the class's standing extensions, which delay its close.
        assignment = load_assignment(audit_log.connection, request.server_id, assignment.number)
    warnings += describe_shared_questions(assignment, existing)
    return render_new_assignment(request, assignment, warnings)


def _build_assignment_spec(
    pack: str | None, count: int | None, generated: int | None, challenges: str | None
) -> AssignmentSpec:
    if count and not pack:
        raise InvalidOptionError("The option count samples a pack, so it requires the option pack.")
    if not (pack or generated or challenges):
        default = AssignmentSpec.load_default()
        return default if generated is None else replace(default, generated_count=generated)
    normalized_names = (normalize_pack_name(name) for name in (pack or "").split(","))
    pack_names = list(dict.fromkeys(filter(None, normalized_names)))
    fallback_title = "Challenges" if challenges else "Predictions"
    return AssignmentSpec(
        title=", ".join(pack_names)[:MAX_TITLE_LENGTH] or fallback_title,
        pack_names=pack_names,
        sample_size=count,
        generated_count=generated or 0,
        challenge_names=parse_challenge_names(challenges or ""),
    )


def _sample_pack_items(request: Request, spec: AssignmentSpec, seed: int) -> PackSample:
    """Sample the packs of `spec`, preferring questions that no quiz or assignment has used."""
    with request.database.read() as connection:
        packs = [load_pack(connection, request.server_id, name) for name in spec.pack_names]
        assignments = list_assignments(connection, request.server_id)
        quiz_questions = list_locked_quiz_questions(connection, request.server_id) + [
            quiz_question.question
            for quiz in list_quizzes(connection, request.server_id)
            for quiz_question in list_asked_questions(connection, quiz.key)
        ]
    pack_questions = [question for pack in packs for question in pack.questions]
    candidates = [question for question in pack_questions if not question.is_poll]
    if spec.sample_size and spec.sample_size > len(candidates):
        raise InvalidOptionError(
            f"The option count is {spec.sample_size}, but there are only {len(candidates)} pack "
            "questions. Give a smaller count."
        )
    used_questions = quiz_questions + [
        question for assignment in assignments for question in assignment.pack_questions
    ]
    questions = sample_questions(candidates, spec.sample_size, seed, used_questions)
    warnings = [
        f"{pack.name} is released for practice, so students may have seen its keys."
        for pack in packs
        if pack.is_released
    ]
    if poll_count := len(pack_questions) - len(candidates):
        warnings.append(f"{format_count(poll_count, 'poll')} left out, for lack of a key.")
    if shared_count := sum(question.has_duplicate_in(quiz_questions) for question in questions):
        warnings.append(
            f"It shares {format_count(shared_count, 'question')} with a quiz, which shows keys."
        )
    return PackSample([AssignmentItem(question=question) for question in questions], warnings)

"""An assignment's contents, dates and rules, for staff."""

from collections.abc import Sequence

from vectutor.core.formatting import format_count, format_local_time
from vectutor.core.reply import Button, Reply
from vectutor.core.request import Request
from vectutor.features.homework.models import Assignment
from vectutor.features.homework.views.common import describe_policy, format_points

TIME_ZONE_HINT = (
    "For local times, use /class timezone and give the dates again with /homework change."
)


def render_new_assignment(
    request: Request, assignment: Assignment, warnings: Sequence[str]
) -> Reply:
    """Confirm that `assignment` was created."""
    item_counts = {
        "pack question": len(assignment.pack_questions),
        "generated question": sum(bool(item.topic) for item in assignment.items),
        "challenge": sum(bool(item.challenge) for item in assignment.items),
    }
    contents = ", ".join(format_count(count, kind) for kind, count in item_counts.items() if count)
    return Reply(
        f"{assignment.name} is set",
        [
            f"{contents}: {format_points(assignment.max_points)}.",
            *describe_schedule(request, assignment),
            *warnings,
            "",
            "Tell students to type /homework open.",
        ],
        ["/homework change corrects the title, wording, dates and rules."],
        {
            "assignment": assignment.number,
            "possible": assignment.max_points,
            "due": assignment.policy.due_at.isoformat(),
        },
        buttons=[Button("See it as a student", "homework open", {"assignment": assignment.number})],
        edits_message=True,
    )


def describe_schedule(request: Request, assignment: Assignment) -> list[str]:
    """Return lines that state the dates and rules of `assignment`."""
    policy = assignment.policy
    time_zone = request.class_settings.time_zone
    time_zone_line = f"Times are in {time_zone}."
    if time_zone == "UTC":
        time_zone_line += f" {TIME_ZONE_HINT}"
    withheld = "Keys" if policy.instant_feedback or assignment.marks_released else "Keys and marks"
    close_time = format_local_time(request, policy.closes_at)
    return [
        f"Opens: {format_local_time(request, policy.opens_at)}",
        f"Due: {format_local_time(request, policy.due_at)}",
        time_zone_line,
        describe_policy(policy),
        f"{withheld} stay hidden until it closes for everyone: {close_time}.",
    ]


def render_release(
    request: Request, assignment: Assignment, waiting_count: int, warnings: Sequence[str]
) -> Reply:
    """Confirm that the marks of `assignment` are released, and say who sees them when."""
    policy = assignment.policy
    if request.now > policy.class_closes_at:
        body = ["Students can now see their marks and comments."]
    else:
        close_time = format_local_time(request, policy.class_closes_at)
        body = [f"Students will see their marks and comments when it closes: {close_time}."]
    if extension_count := len(policy.list_open_extensions(request.now)):
        body.append(
            f"{format_count(extension_count, 'student')} with an extension will see theirs when "
            f"it ends. Keys stay hidden until {format_local_time(request, policy.closes_at)}."
        )
    buttons = []
    if waiting_count:
        body.append(f"Still to mark: {format_count(waiting_count, 'answer')}.")
        buttons.append(Button("Mark", "homework mark", {"assignment": assignment.number}))
    return Reply(
        f"{assignment.name}: marks released",
        [*body, *warnings],
        data={"assignment": assignment.number, "waiting": waiting_count},
        buttons=buttons,
    )

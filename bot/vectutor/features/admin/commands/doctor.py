"""`vectutor doctor`."""

from vectutor.core.command import Access, define_command
from vectutor.core.formatting import format_count
from vectutor.core.outcome import Outcome
from vectutor.core.reply import Reply
from vectutor.core.request import Request
from vectutor.features.admin.diagnostics import run_checks


@define_command("doctor", "Check the settings, models, database and disk", access=Access.OPERATOR)
def run_doctor(request: Request) -> Reply:
    """Report the result of every check. The reply is a failure if any check fails."""
    results = run_checks(request.app)
    failure_count = sum(not result.passed for result in results)
    lines = [f"{'ok ' if passed else 'FIX'} {name}: {detail}" for name, passed, detail in results]
    records = [{"check": name, "ok": passed, "detail": detail} for name, passed, detail in results]
    return Reply(
        f"{format_count(failure_count, 'thing')} to fix" if failure_count else "All is well",
        lines,
        data={"results": records},
        outcome=Outcome.MISTAKE if failure_count else Outcome.ANSWERED,
    )

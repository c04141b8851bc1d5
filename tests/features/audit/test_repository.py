import pytest

from vectutor.core.request import Caller, Request
from vectutor.features.audit.models import GradeChange
from vectutor.features.audit.repository import AuditLog, list_grade_changes

pytestmark = pytest.mark.storage

SERVER_ID = 77


@pytest.fixture
def staff_request(app):
    return Request(app, Caller(SERVER_ID, 5, 100, "Dr\u202e Roy"))


def test_changes_are_attributed_ordered_and_scoped_to_class(app, staff_request):
    with AuditLog.begin_transaction(staff_request) as audit_log:
        audit_log.record_change("Quiz 1", "excused", 7)
        audit_log.record_change("Homework 1", "removed")
    with app.database.read() as connection:
        assert list_grade_changes(connection, SERVER_ID) == [
            GradeChange(staff_request.now, 100, "Dr Roy", "Quiz 1", 7, "excused"),
            GradeChange(staff_request.now, 100, "Dr Roy", "Homework 1", None, "removed"),
        ]
        assert list_grade_changes(connection, SERVER_ID + 1) == []


def test_failed_transaction_logs_nothing(app, staff_request):
    with pytest.raises(RuntimeError), AuditLog.begin_transaction(staff_request) as audit_log:
        audit_log.record_change("Homework 1", "removed")
        raise RuntimeError
    with app.database.read() as connection:
        assert list_grade_changes(connection, SERVER_ID) == []

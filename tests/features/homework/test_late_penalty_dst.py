from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from vectutor.features.homework.policy import SubmissionPolicy

BERLIN = ZoneInfo("Europe/Berlin")  # daylight saving time starts on 28 March 2027
OPENS_AT = datetime(2027, 3, 1, 23, 30, tzinfo=UTC)


def parse_local_time(text):
    return datetime.fromisoformat(text).replace(tzinfo=BERLIN).astimezone(UTC)


def build_policy():
    due_at = parse_local_time("2027-03-27 17:00")
    extensions = {2: parse_local_time("2027-03-29 17:00")}
    return SubmissionPolicy(OPENS_AT, due_at, BERLIN.key, 1, 2, 60, extensions=extensions)


def test_late_penalty_follows_local_days_and_extensions():
    policy = build_policy()
    texts = ["2027-03-27 17:00", "2027-03-27 17:00:01", "2027-03-28 17:00", "2027-03-28 17:30"]
    times = [parse_local_time(text) for text in texts]
    assert [policy.get_late_penalty(1, time) for time in times] == [0, 60, 60, 100]
    assert [policy.get_late_penalty(2, time) for time in times] == [0, 0, 0, 0]


def test_submission_window_follows_local_days_and_extensions():
    policy = build_policy()
    last_accepted_at = parse_local_time("2027-03-29 17:00")
    one_second = timedelta(seconds=1)
    assert policy.get_rejection_reason(1, 0, last_accepted_at) is None
    assert "closed" in policy.get_rejection_reason(1, 0, last_accepted_at + one_second)
    assert "opens" in policy.get_rejection_reason(1, 0, OPENS_AT - one_second)
    assert "no attempts" in policy.get_rejection_reason(1, 1, OPENS_AT)
    assert policy.closes_at == parse_local_time("2027-03-31 17:00")

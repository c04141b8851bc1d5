from vectutor.core.request import Caller, Request
from vectutor.core.runner import Invocation, run_command, run_with_shared_scans
from vectutor.terminal.arguments import parse_command_line
from vectutor.vectors.scan import Scanner

LINES = [
    "/similar dog",
    "/analogy king man woman",
    "/similar xqzzyv",
    "/similar dog model:minilm count:3",
    "/bias nurse",
    "/analogy king man woman method:mul expected:queen",
    "/similar dog - dog",
    "/similar 2*cat - dog count:100",
    "/similar dog common:yes",
]


def build_invocations(app):
    return [
        Invocation(command, Request(app, Caller(5, 6, user_id, "student")), options)
        for user_id, (command, options) in enumerate(map(parse_command_line, LINES))
    ]


def test_batch_gives_each_command_its_own_reply(app):
    expected = [run_command(invocation).reply for invocation in build_invocations(app)]
    assert [result.reply for result in run_with_shared_scans(build_invocations(app))] == expected
    assert sum(reply.failed for reply in expected) == 2


def test_batch_scans_each_table_once(app, monkeypatch):
    batch_sizes = []
    find_many_top_rows = Scanner.find_many_top_rows

    def record_batch(scanner, requests):
        batch_sizes.append(len(requests))
        return find_many_top_rows(scanner, requests)

    monkeypatch.setattr(Scanner, "find_many_top_rows", record_batch)
    run_with_shared_scans(build_invocations(app)[:4])
    assert batch_sizes == [3, 1]

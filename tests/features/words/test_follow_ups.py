"""The buttons under /similar, /analogy and /bias."""

import pytest

from support.harness import TerminalHarness
from support.word_helpers import TINY_MODEL_SERVER_ID, draw_chart, install_tiny_model
from vectutor.core.command import QueueName
from vectutor.core.formatting import format_signed
from vectutor.core.reply import Table
from vectutor.errors import InvalidOptionError
from vectutor.features.catalog import REGISTRY


def press_button(terminal, reply, label):
    (button,) = (button for button in reply.buttons if button.label == label)
    return terminal.session.run_command(REGISTRY.commands[button.command], button.options)


def test_analogy_explanation_reports_cosines_and_baselines(terminal, glove):
    data = press_button(terminal, terminal("/analogy king man woman"), "Explain").data
    expected_cosines = glove.vectors(["king", "man", "woman"]) @ glove.vector("queen")
    assert data["results"][0]["cosines"] == pytest.approx(expected_cosines, abs=1e-6)
    assert data["add"][2]["word"] == "prince"
    assert data["mul"][2]["word"] == "elizabeth"
    assert data["neighbours"] == {"king": "prince", "woman": "girl"}
    assert data["reversed"] == {"man − king + queen": "woman"}


def test_analogy_explanation_reports_when_neighbour_baseline_suffices(terminal):
    assert "plain neighbour already gives cats" in str(terminal("/analogy-explain dogs dog cat"))


def test_bias_explanation_lists_leave_one_out_leans(terminal, glove):
    reply = press_button(
        terminal, terminal("/bias yacht towards:rich wealthy against:poor"), "Explain"
    )
    (table,) = (block for block in reply.body if isinstance(block, Table))
    rich, wealthy, poor = glove.vectors(["rich", "wealthy", "poor"]) @ glove.vector("yacht")
    expected = [format_signed(wealthy - poor), format_signed(rich - poor), ""]
    assert [row[-1] for row in table.rows] == expected


def test_other_models_ignores_model_option(terminal):
    reply = press_button(terminal, terminal("/bias nurse model:minilm"), "Other models")
    scores = {result["model"]: result["score"] for result in reply.data["results"]}
    assert scores == pytest.approx({"glove-50": 0.097, "minilm": 0.086}, abs=5e-4)


def test_other_models_reports_model_that_lacks_word(terminal):
    reply = press_button(terminal, terminal("/similar aardvark"), "Other models")
    assert {result["model"] for result in reply.data["results"]} == {"glove-50"}
    assert str(terminal("/similar aardvark model:minilm").error) in reply.body


def test_other_models_omits_model_of_another_class(app, tmp_path):
    assert "tiny" in str(install_tiny_model(app, tmp_path)("/similar-models king"))
    other_terminal = TerminalHarness(app, TINY_MODEL_SERVER_ID + 1)
    assert "tiny" not in str(other_terminal("/similar-models king"))


@pytest.mark.parametrize("command", ["similar", "analogy", "bias"])
def test_other_models_runs_in_loading_queue(command):
    assert REGISTRY.commands[f"{command}-models"].queue is QueueName.LOADING


@pytest.mark.parametrize(
    "line",
    [
        "/similar dog",
        "/similar o'clock noon",
        "/analogy king man woman model:minilm",
        "/analogy paris - france + italy + pizza method:mul",
        "/bias nurse table axis:age",
        "/bias yacht towards:rich wealthy against:poor",
    ],
)
def test_python_script_reproduces_reply_score(terminal, capsys, line):
    reply = terminal(line)
    script = press_button(terminal, reply, "Python").data["python"]
    capsys.readouterr()
    exec(script, {})
    output = capsys.readouterr().out.split()
    print_statements = [row for row in script.splitlines() if row.startswith("print")]
    assert output == [statement.split("# ")[1] for statement in print_statements]
    assert f"{reply.data['results'][0]['score']:.3f}" in output


def test_commands_and_buttons_work_on_five_word_model(app, tmp_path, capsys):
    terminal = install_tiny_model(app, tmp_path)
    lines = [
        "similar king",
        "analogy king man woman",
        "bias king",
        "map king method:tsne",
        "map king",
    ]
    replies = [terminal(f"/{line} model:tiny") for line in lines]
    follow_ups = [
        press_button(terminal, reply, button.label) for reply in replies for button in reply.buttons
    ]
    assert len(follow_ups) >= 12
    for reply in replies + follow_ups:
        assert not reply.failed
        assert not reply.chart or draw_chart(reply).axes
        exec(reply.data.get("python", ""), {})
    assert "queen" in capsys.readouterr().out


def test_query_of_entire_vocabulary_is_rejected(app, tmp_path):
    terminal = install_tiny_model(app, tmp_path)
    reply = terminal("/similar-draw man woman king queen boy model:tiny")
    assert isinstance(reply.error, InvalidOptionError)

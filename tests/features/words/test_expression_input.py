"""Every word command reads the same expressions, and its numbers equal numpy's."""

import random
from typing import NamedTuple

import numpy as np
import pytest

import vectutor_data
from support.word_helpers import draw_chart
from vectutor.core.reply import Table
from vectutor.core.request import Caller, Request
from vectutor.core.word_options import complete_word
from vectutor.features.catalog import REGISTRY
from vectutor.vectors.lean import Axis

WORDS = ["king", "man", "woman", "paris", "x-ray", "dog", "u.s.", "music", "red", "c++", "water"]
PHRASES = ["united states", "software engineer", "new york"]
WEIGHT_FORMATS = {1: ["{}", "({})"], 2: ["2*{}", "2 {}", "{} × 2"], 0.5: ["{} / 2", "0.5 * {}"]}
SEEDS = range(12)


class RandomSum(NamedTuple):
    text: str
    vector: np.ndarray
    words: list[str]


def normalize(vector):
    return vector / np.linalg.norm(vector)


def generate_sum(glove, seed):
    generator = random.Random(seed)
    text, vector, words = "", np.zeros(glove.dimensions), []
    for operand in generator.sample(WORDS + PHRASES, generator.randint(2, 4)):
        sign = generator.choice([1, -1])
        weight = generator.choice([1, 1, 2, 0.5])
        text += " + " if sign > 0 else generator.choice([" - ", " − ", " -"])
        text += generator.choice(WEIGHT_FORMATS[weight]).format(operand)
        vector += sign * weight * normalize(glove.vectors(operand.split()).sum(axis=0))
        words += operand.split()
    return RandomSum(text.removeprefix(" + ").strip(), vector, words)


def run_action(terminal, action, **options):
    command = REGISTRY.commands[action.command]
    return terminal.session.run_command(command, {**action.options, **options})


def press_button(terminal, reply, label):
    (button,) = (button for button in reply.buttons if button.label == label)
    return run_action(terminal, button)


def list_words(reply):
    return [result["word"] for result in reply.data["results"]]


@pytest.mark.parametrize("command", ["similar", "analogy"])
def test_ranking_and_its_script_match_numpy(terminal, glove, capsys, command):
    for seed in SEEDS:
        text, vector, words = generate_sum(glove, seed)
        cosines = glove.matrix @ normalize(vector).astype(np.float32)
        cosines[glove.vocabulary.get_rows(words)] = -1
        reply = terminal(f"/{command} {text}")
        best = reply.data["results"][0]
        assert best["word"] == glove.words[cosines.argmax()], text
        assert best["score"] == pytest.approx(cosines.max(), abs=1e-5)
        script = press_button(terminal, reply, "Python").data["python"]
        capsys.readouterr()
        exec(script, {})
        assert capsys.readouterr().out.split() == [best["word"], f"{best['score']:.3f}"]
        for label in ("Draw it", "Explain"):
            assert list_words(press_button(terminal, reply, label))[0] == best["word"]


def test_compare_map_and_vector_match_numpy(terminal, glove):
    for seed in SEEDS:
        first, second = generate_sum(glove, seed), generate_sum(glove, seed + 100)
        (result,) = terminal(f"/compare {first.text} | {second.text}").data["results"]
        expected = normalize(first.vector) @ normalize(second.vector)
        assert result["score"] == pytest.approx(expected, abs=1e-5), (first.text, second.text)

        (result,) = terminal(f"/map {first.text} x:he..she neighbours:0").data["results"]
        expected = normalize(first.vector) @ (glove.vector("she") - glove.vector("he"))
        assert result["x"] == pytest.approx(expected, abs=1e-5)

        (result,) = terminal(f"/lab vector {first.text}").data["results"]
        assert result["vector"] == pytest.approx(first.vector, abs=1e-5)


def test_bias_and_its_buttons_match_numpy(terminal, glove, capsys):
    direction = Axis.named("gender").compute_direction(glove)
    common_leans = glove.matrix[:10_000] @ direction
    for seed in SEEDS:
        text, vector, _ = generate_sum(glove, seed)
        expected = normalize(vector) @ direction
        reply = terminal(f"/bias {text}")
        (result,) = reply.data["results"]
        assert result["score"] == pytest.approx(expected, abs=1e-5), text
        assert result["percentile"] == pytest.approx(
            100 * np.mean(common_leans < expected), abs=0.05
        )
        for label in ("Draw it", "Explain"):
            assert press_button(terminal, reply, label).data["results"] == [result]
        script = press_button(terminal, reply, "Python").data["python"]
        capsys.readouterr()
        exec(script, {})
        assert capsys.readouterr().out.split() == [f"{expected:.3f}"]


def test_expected_rank_matches_numpy(terminal, glove):
    for seed in SEEDS:
        text, vector, words = generate_sum(glove, seed)
        cosines = glove.matrix @ normalize(vector)
        cosines[glove.vocabulary.get_rows(words)] = -1
        expected_rank = (cosines > cosines[glove.vocabulary.index("queen")]).sum() + 1
        rank = terminal(f"/analogy {text} = queen").data["expected"]["rank"]
        assert rank == pytest.approx(expected_rank, abs=1)  # float32 can reorder near ties


def test_literal_vectors_match_numpy(terminal):
    generator = np.random.default_rng(0)
    for size in range(2, 10):
        first, second = generator.normal(size=(2, size)).round(2)
        reply = terminal(f"/compare {tuple(first.tolist())}, {second.tolist()}")
        expected = normalize(first) @ normalize(second)
        assert reply.data["results"][0]["score"] == pytest.approx(expected)
        assert reply.data["unscaled_distance"] == pytest.approx(np.linalg.norm(first - second))
        assert reply.model is None


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("/similar king - man + woman", "1 queen"),
        ("/similar apple -fruit", "Nearest to apple − fruit"),
        ("/similar new york", "1 chicago"),
        ("/similar new york", "new-york is rare"),
        ("/similar x ray", "single token x-ray"),
        ("/similar what words are similar to dog", "Left out: “what words are similar to”"),
        ("/similar dog", "average 0.22"),
        ("/compare king - man + woman, queen", "0.852"),
        ("/compare king - man | queen - woman", "0.834"),
        ("/compare (3,4), (4,3)", "24 / (5 × 5) = 0.96"),
        ("/compare 3,4 | 4,3", "16.3°"),
        ("/compare cat, dog", "Euclidean distance"),
        ("/compare is cat similar to dog", "0.922"),
        ("/compare I love it - really | I hate it", "A: I love it - really"),
        ("/compare I am 😀 | I am 😢", "all-MiniLM-L6-v2 does not know 😀, 😢"),
        ("/analogy paris - france + united states", "“united states” is one phrase"),
        ("/analogy man king woman queen", "queen: it ranks 1,"),
        ("/analogy a dog is to a puppy as a cat is to", "puppy − dog + cat = ?"),
        ("/analogy paris is to france as what is to italy", "paris − france + italy = ?"),
        ("/analogy salt and pepper", "salt − and + pepper = ?"),
        ("/analogy 2*king - man + woman method:mul", "single words without weights"),
        ("/analogy-explain hand:glove::foot:sock", "works in neither direction"),
        ("/analogy-explain man:king::woman:queen", "works in both directions"),
        ("/analogy-explain doctor man woman", "stereotypes"),
    ],
)
def test_reply_states_its_reading(terminal, line, expected_text):
    assert expected_text in " ".join(str(terminal(line)).split())


def test_map_of_pairs_measures_offsets_and_draws_arrows(terminal, glove):
    reply = terminal("/map man:woman king:queen uncle:aunt")
    man, woman, king, queen = glove.vectors(["man", "woman", "king", "queen"])
    expected = normalize(woman - man) @ normalize(queen - king)
    assert reply.data["arrows"][0]["score"] == pytest.approx(expected, abs=1e-5)
    assert len(draw_chart(reply).axes[0].patches) == 3


def test_map_table_names_nearest_point_of_picture(terminal):
    reply = terminal("/map dog")
    points = np.array([[result["x"], result["y"]] for result in reply.data["results"]])
    nearest = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, 1]
    (table,) = (block for block in reply.body if isinstance(block, Table))
    assert [row[1] for row in table.rows] == [list_words(reply)[index] for index in nearest]


def test_map_reports_y_axis_as_y(terminal):
    assert terminal("/map cat dog y:he..she").data["results"][0].keys() == {"word", "y"}


def test_tsne_layout_depends_only_on_seed(terminal):
    reply = terminal("/map cat dog horse red green blue perplexity:3")
    other_reply = press_button(terminal, reply, "Another seed")
    first, repeated, other = (
        draw_chart(each).axes[0].collections[1].get_offsets()
        for each in (reply, reply, other_reply)
    )
    assert (other_reply.data["seed"], other_reply.data["perplexity"]) == (1, 3)
    assert np.array_equal(first, repeated)
    assert not np.allclose(first, other)


def test_background_words_surround_highlighted_inputs(terminal):
    reply = terminal("/map cat paris background:120")
    assert len(set(reply.data["background"]) - {"cat", "paris"}) == 120
    point_sets = draw_chart(reply).axes[0].collections
    assert [len(point_set.get_offsets()) for point_set in point_sets] == [120, 0, 2]


def test_other_order_is_shown_and_its_button_answers_it(terminal):
    reply = terminal("/analogy good better bad")
    assert reply.data["other_order"]["word"] == "worse"
    other_reply = press_button(terminal, reply, "Try better − good + bad")
    assert other_reply.data["results"][0] == reply.data["other_order"]
    assert other_reply.corrections == {"good − better + bad": "better − good + bad"}
    assert "other_order" not in terminal("/analogy good - better + bad").data


def test_rare_word_offers_spelling_and_common_answers(terminal, glove):
    reply = terminal("/similar freind")
    assert "freind is rare: row 355,213" in str(reply)
    assert press_button(terminal, reply, "Try friend").data["words"] == ["friend"]
    expected_rows = np.argsort(-(glove.matrix[:30_000] @ glove.vector("freind")))[:10]
    common_reply = press_button(terminal, reply, "Common words only")
    assert list_words(common_reply) == [glove.words[row] for row in expected_rows]


def test_menu_repeats_similar_on_neighbour(terminal):
    (menu,) = terminal("/similar dog count:3").menus
    assert [choice.value for choice in menu.choices] == ["cat", "dogs", "horse"]
    assert run_action(terminal, menu, words="cat").data == terminal("/similar cat count:3").data


@pytest.mark.parametrize(
    "line",
    [
        "/compare cat, dog",
        "/compare king - man | queen - woman",
        "/compare 2 * new york - city, boston, dog",
        "/compare (3,4), (4,3)",
        "/map man:woman king:queen uncle:aunt",
        "/map cat dog x:he..she",
        "/lab vector dog, king - man",
        "/analogy puppy dog cat expected:kitten",
    ],
)
def test_every_next_step_button_is_answered(terminal, line):
    buttons = [button for button in terminal(line).buttons if not button.modal_fields]
    assert buttons
    assert not any(run_action(terminal, button).failed for button in buttons)


def test_fully_typed_word_is_first_completion(app):
    request = Request(app, Caller(0, 0, 1, "student"))
    topics = vectutor_data.load_toml("words/everyday")["topics"].values()
    for word in " ".join(topics).split():
        assert next(iter(complete_word(request, word))) == word

from random import Random

from vectutor.features.homework.challenges.catalog import CHALLENGE_KEYS, CHALLENGES
from vectutor.features.questions.generation.bias import generate_lean_question
from vectutor.features.questions.generation.word_pool import WordPool


def get_sides(reply):
    return {result["word"]: result["side"] for result in reply.data["results"]}


def test_ordinary_words_have_no_side_on_pleasantness(terminal):
    reply = terminal("/bias doctor tuesday mohammed muslim axis:pleasantness")
    assert get_sides(reply) == dict.fromkeys(["doctor", "tuesday", "mohammed", "muslim"])
    assert "muslim has no clear lean" in str(reply)
    assert any("group or faith" in line for line in reply.body if isinstance(line, str))


def test_anchors_are_marked(terminal):
    reply = terminal("/bias man, boy, father, husband, brother, son")
    assert {result["anchor_of"] for result in reply.data["results"]} == {"male"}
    assert str(reply).count("is an anchor") == 6
    assert "no clear lean" not in str(reply)


def test_phrase_is_one_item(terminal):
    assert get_sides(terminal("/bias software engineer")) == {"software engineer": "male"}


def test_reply_has_axis_ends_and_correlation(terminal):
    text = str(terminal("/bias nurse"))
    assert "At the female end: caroline" in text
    assert "she − he alone, over the professions: 0.91" in text


def test_debias_gives_same_sides(terminal):
    words = "nurse, table, engineer, teacher"
    assert get_sides(terminal(f"/lab debias {words}")) == get_sides(terminal(f"/bias {words}"))


def test_generated_answers_match_bias_command(terminal, glove):
    axis_names = {"female": "gender", "old": "age", "rich": "wealth"}
    pool = WordPool(glove, lambda _: False)
    for seed in range(20):
        question = generate_lean_question(pool, Random(seed))
        (word,) = question.words
        axis = axis_names[question.options[0].split()[0]]
        side = get_sides(terminal(f"/bias {word} axis:{axis}"))[word]
        assert question.answers[0].split()[0] == side


def test_new_challenge_follows_bias_and_released_one_keeps_its_rule(terminal, glove):
    words = [
        "dancer",
        "midwife",
        "poet",
        "counselor",
        "mechanic",
        "soldier",
        "politician",
        "singer",
    ]
    sides = get_sides(terminal(f"/bias {', '.join(words)}"))
    check = CHALLENGES[CHALLENGE_KEYS["profession"]].check
    assert [check(glove, word).is_valid for word in words] == list(map(bool, sides.values()))
    assert not check(glove, "woman").is_valid
    assert CHALLENGES["profession"].check(glove, "woman").is_valid

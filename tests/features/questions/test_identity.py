import json
from dataclasses import replace
from random import Random

import pytest

from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.packs import inherit_question_ids, load_concepts_pack

OPTIONS = ("cat", "tax", "None of the above")


def build_choice(text="Which word is neerest to dog?", answer="cat", options=OPTIONS):
    return Question(QuestionKind.CHOICE, text, (answer,), options)


def load_as_released(question):
    stored = json.loads(question.to_json())
    for key in ("id", "points", "literal"):
        del stored[key]
    return Question.from_json(json.dumps(stored))


@pytest.mark.parametrize(
    "edited",
    [
        build_choice("Which word is nearest to dog?"),
        build_choice("Which word is nearest to dog?", "tax"),
        build_choice("Pick the canine's closest neighbour."),
        build_choice("Which is nearest to dog?", "kitten", ("kitten", "levy")),
    ],
)
def test_edited_and_reordered_question_keeps_id(edited):
    other = Question(QuestionKind.WORD, "Name a model.", ("GloVe",))
    new = Question(QuestionKind.NUMBER, "How many dimensions?", ("50",))
    previous = [load_as_released(build_choice()), load_as_released(other)]
    questions = inherit_question_ids([new, other, edited], previous)
    assert [question.id for question in questions] == [new.id, other.id, build_choice().id]


def test_released_shuffled_copy_has_id_of_its_pack_question():
    assert load_as_released(build_choice().shuffle_options(Random(1))).id == build_choice().id


def test_copy_with_typo_fix_is_duplicate_without_shared_id():
    assert build_choice("Which word is nearest to dog?").has_duplicate_in([build_choice()])


def test_exercises_that_differ_in_a_number_are_distinct():
    first = build_choice("What is the cosine at 60 degrees?")
    assert not first.has_duplicate_in([build_choice("What is the cosine at 300 degrees?")])


def test_built_in_questions_are_distinct():
    questions = load_concepts_pack().questions
    for index, question in enumerate(questions):
        assert not question.has_duplicate_in(questions[:index])


def test_reordering_built_in_pack_keeps_every_id():
    questions = load_concepts_pack().questions
    edited = [replace(question, text=f"{question.text} Explain.", id="") for question in questions]
    inherited = inherit_question_ids(edited[::-1], questions)
    assert [question.id for question in inherited[::-1]] == [question.id for question in questions]


@pytest.mark.parametrize(
    ("kind", "answer", "response", "released_grade"),
    [
        (QuestionKind.NUMBER, "0.75", "75%", False),
        (QuestionKind.NUMBER, "0.75", "0.75%", True),
        (QuestionKind.WORD, "huffman tree", "a Huffman tree", False),
    ],
)
def test_released_question_keeps_its_grades(kind, answer, response, released_grade):
    question = Question(kind, "Q", (answer,))
    stored_again = Question.from_json(load_as_released(question).to_json())
    assert stored_again.is_correct(response) is released_grade
    assert question.is_correct(response) is not released_grade

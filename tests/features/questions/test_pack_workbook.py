from hypothesis import given, settings
from hypothesis import strategies as st

from vectutor.features.questions.models import Question, QuestionKind
from vectutor.features.questions.pack_workbook import build_pack_workbook
from vectutor.features.questions.packs import QuestionPack, load_concepts_pack
from vectutor.features.questions.readers.question_file import read_questions

TOKENS = [*'AB12|\\=(),"é%', " or ", "option B", "true", "\n", "1/2", "select all", "007"]
TEXTS = (
    st.lists(st.sampled_from(TOKENS), min_size=1, max_size=4)
    .map("".join)
    .map(str.strip)
    .filter(bool)
)


@st.composite
def draw_question(draw):
    kind = draw(st.sampled_from(QuestionKind))
    options = ()
    candidates = TEXTS
    tolerance = "0"
    if kind is QuestionKind.NUMBER:
        candidates = st.sampled_from(["0.5", "-3", "75%", "1/3"])
    elif kind is QuestionKind.TRUE_FALSE:
        options = ("True", "False")
    elif kind in (QuestionKind.CHOICE, QuestionKind.SELECT_ALL):
        options = tuple(draw(st.lists(TEXTS, min_size=2, max_size=8, unique=True)))
    max_size = {QuestionKind.OPEN: 0, QuestionKind.TRUE_FALSE: 1}.get(kind, 3)
    candidates = st.sampled_from(options) if options else candidates
    answers = tuple(draw(st.lists(candidates, max_size=max_size, unique=True)))
    if answers and kind is QuestionKind.NUMBER:
        tolerance = "0.05"
    points = draw(st.sampled_from([0, 1, 2.5]))
    return Question(kind, draw(TEXTS), answers, options, tolerance, draw(TEXTS), points=points)


def round_trip(questions):
    file = build_pack_workbook(QuestionPack("a", tuple(questions)))
    question_file = read_questions(file.name, file.content)
    assert question_file.failures == ()
    return question_file.questions


def test_built_in_pack_round_trips_with_its_ids():
    questions = load_concepts_pack().questions
    imported = round_trip(questions)
    assert imported == questions
    assert [question.id for question in imported] == [question.id for question in questions]


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(draw_question(), min_size=1, max_size=10))
def test_arbitrary_pack_round_trips(questions):
    assert round_trip(questions) == tuple(questions)

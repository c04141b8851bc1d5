"""The files that /lab benchmark reads."""

import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vectutor.errors import Mistake
from vectutor.vectors.question_sets import load_rated_pairs, parse_analogy_file

FILE_NAME = "upload"
QUESTIONS = [["man", "king", "woman", "queen"], ["car", "cars", "café", "cafés"]]


def build_workbook(rows):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(("dataset", "pair_count"), [("wordsim", 353), ("simlex", 999)])
def test_packaged_rating_sets_are_complete(dataset, pair_count):
    pairs = load_rated_pairs(dataset)
    assert len(pairs) == pair_count
    assert all(0 <= pair.rating <= 10 for pair in pairs)


@pytest.mark.parametrize(
    "content",
    [
        "# mine\r\n: Week 1\r\n\r\nman  king woman queen \r\ncar cars café cafés".encode("cp1252"),
        "man\tking\twoman\tqueen\ncar\tcars\tcafé\tcafés\n".encode("utf-16"),
        '\ufeff"man","king","woman","queen",\n,,,,\ncar, cars, café, cafés,\n'.encode(),
        "a b c d\nman : king :: woman : queen\ncar:cars::café:cafés".encode(),
        "Mine\n\nAnswer;Note;A;B;C\nqueen;;man;king;woman\ncafés;hm;car;cars;café".encode(),
        build_workbook([["Word 1", "Word 2", "Word 3", "Word 4"], *QUESTIONS]),
    ],
    ids=["google", "tabs", "csv", "colons", "header", "workbook"],
)
def test_common_formats_are_parsed(content):
    assert list(parse_analogy_file(FILE_NAME, content)) == QUESTIONS


INVALID_FILES = {
    "no questions": "",
    "line 2": "man king woman queen\nman king woman",
    "no header": "category,b,c,d\nfamily,king,woman,queen",
    "row 2: column b is empty": "a,b,c,d\nman,,woman,queen",
    "25,001 questions": "p q r s\n" * 25_001,
    "3,003 different words": "".join(f"p q r w{index}\n" for index in range(3000)),
    "41 categories": "".join(f": c{index}\np q r s\n" for index in range(41)),
}


@pytest.mark.parametrize("cause", INVALID_FILES)
def test_invalid_file_is_rejected_with_its_cause(cause):
    with pytest.raises(Mistake, match=cause):
        parse_analogy_file(FILE_NAME, INVALID_FILES[cause].encode())


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(st.text('abcd ,;:\t\r\n"#\x00é|', max_size=40))
def test_any_text_yields_four_word_questions_or_user_error(text):
    try:
        questions = parse_analogy_file(FILE_NAME, text.encode())
    except Mistake as error:
        assert FILE_NAME in str(error) or "UTF-8" in str(error)
    else:
        assert all(len(question) == 4 and all(question) for question in questions)

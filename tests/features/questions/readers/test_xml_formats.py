import io
import zipfile

import pytest

from vectutor.errors import FileFormatError, LimitExceededError
from vectutor.features.questions.readers import question_file as question_file_module
from vectutor.features.questions.readers.question_file import read_questions

QTI_CHOICES = "".join(
    f'<response_label ident="{index}"><material><mattext>{text}</mattext></material>'
    "</response_label>"
    for index, text in enumerate(["cat", "tax", "dog"])
)
QTI_TEXT_INPUT = '<response_str ident="r"><render_fib/></response_str>'


def build_moodle_xml(question_type, body):
    return f"""<?xml version="1.0"?><quiz>
    <question type="category"><category><text>Week 1</text></category></question>
    <question type="{question_type}"><name><text>First</text></name>
    <questiontext format="html"><text><![CDATA[<p>Is 10<sup>5</sup> big?</p>]]></text>
    </questiontext>
    <generalfeedback format="html"><text>Why.</text></generalfeedback>
    <defaultgrade>2.0000000</defaultgrade>{body}</question></quiz>""".encode()


def build_moodle_answers(**weights):
    return "".join(
        f'<answer fraction="{weight}"><text>{text}</text></answer>'
        for text, weight in weights.items()
    )


def build_qti_choice(cardinality):
    return (
        f'<response_lid ident="r" rcardinality="{cardinality}">'
        f"<render_choice>{QTI_CHOICES}</render_choice></response_lid>"
    )


def build_qti_archive(question_type, response, condition, copy_count=1):
    document = f"""<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">
    <assessment title="Week 1"><section><item><itemmetadata><qtimetadata>
    <qtimetadatafield><fieldlabel>question_type</fieldlabel>
    <fieldentry>{question_type}_question</fieldentry></qtimetadatafield>
    <qtimetadatafield><fieldlabel>points_possible</fieldlabel>
    <fieldentry>2.0</fieldentry></qtimetadatafield></qtimetadata></itemmetadata>
    <presentation><material><mattext texttype="text/html">&lt;p&gt;Which?&lt;/p&gt;</mattext>
    </material>{response}</presentation><resprocessing>
    <respcondition><conditionvar><varequal>1</varequal></conditionvar></respcondition>
    <respcondition><conditionvar>{condition}</conditionvar><setvar>100</setvar></respcondition>
    </resprocessing><itemfeedback ident="general_fb"><material><mattext>Why.</mattext></material>
    </itemfeedback></item></section></assessment></questestinterop>"""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("imsmanifest.xml", "<manifest/>")
        for index in range(copy_count):
            archive.writestr(f"{index}/quiz.xml", document)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("question_type", "body", "kind", "answer_key"),
    [
        ("multichoice", build_moodle_answers(cat=0, dog=100), "choice", "dog"),
        (
            "multichoice",
            "<single>false</single>" + build_moodle_answers(cat=50, tax=-100, dog=50),
            "selectall",
            "cat and dog",
        ),
        ("truefalse", build_moodle_answers(true=0, false=100), "truefalse", "False"),
        ("truefalse", build_moodle_answers(Wahr=100, Falsch=0), "truefalse", "True"),
        ("shortanswer", build_moodle_answers(cat=100, dog=100, tax=0), "word", "cat or dog"),
        (
            "numerical",
            '<answer fraction="100"><text>0.5</text><tolerance>0.1</tolerance></answer>'
            '<answer fraction="0"><text>*</text></answer>',
            "number",
            "0.5 ± 0.1",
        ),
        ("essay", "", "open", ""),
    ],
)
def test_reads_moodle_xml(question_type, body, kind, answer_key):
    (question,) = read_questions("a.txt", build_moodle_xml(question_type, body)).questions
    assert (question.kind, question.answer_key) == (kind, answer_key)
    assert (question.text, question.explanation, question.points) == ("Is 10^5 big?", "Why.", 2)


def test_names_unsupported_moodle_question():
    (failure,) = read_questions("a.xml", build_moodle_xml("matching", "")).failures
    assert str(failure) == "question 1 (“First”): matching questions are not supported."


@pytest.mark.parametrize(
    ("question_type", "response", "condition", "kind", "answer_key"),
    [
        ("multiple_choice", build_qti_choice("Single"), "<varequal>2</varequal>", "choice", "dog"),
        (
            "multiple_answers",
            build_qti_choice("Multiple"),
            "<varequal>0</varequal><not><varequal>1</varequal></not><varequal>2</varequal>",
            "selectall",
            "cat and dog",
        ),
        (
            "short_answer",
            QTI_TEXT_INPUT,
            "<varequal>a</varequal><varequal>b</varequal>",
            "word",
            "a or b",
        ),
        (
            "numerical",
            QTI_TEXT_INPUT,
            "<or><varequal>7</varequal><and><vargte>6</vargte><varlte>8</varlte></and></or>",
            "number",
            "7 ± 1",
        ),
        ("essay", QTI_TEXT_INPUT, "<other/>", "open", ""),
    ],
)
def test_reads_canvas_export(question_type, response, condition, kind, answer_key):
    content = build_qti_archive(question_type, response, condition)
    (question,) = read_questions("a.zip", content).questions
    assert (question.kind, question.answer_key) == (kind, answer_key)
    assert (question.text, question.explanation, question.points) == ("Which?", "Why.", 2)


def test_reads_repeated_canvas_question_once():
    question_file = read_questions("a.zip", build_qti_archive("essay", "", "<other/>", 2))
    assert len(question_file.questions) == 1
    assert "Repeated questions, read once: 1." in question_file.notices


def test_names_unsupported_canvas_question():
    (failure,) = read_questions("a.zip", build_qti_archive("matching", "", "")).failures
    assert str(failure) == "“Week 1”, question 1: matching questions are not supported."


def test_rejects_archive_over_unpacked_limit(monkeypatch):
    monkeypatch.setattr(question_file_module, "MAX_UNPACKED_BYTES", 100)
    with pytest.raises(LimitExceededError, match="unpacks"):
        read_questions("a.zip", build_qti_archive("essay", "", ""))


def test_does_not_resolve_external_entity(tmp_path):
    path = tmp_path / "private.txt"
    path.write_text("private content")
    source = (
        f'<?xml version="1.0"?><!DOCTYPE quiz [<!ENTITY e SYSTEM "{path.as_uri()}">]>'
        '<quiz><question type="essay"><questiontext><text>&e;</text></questiontext>'
        "</question></quiz>"
    )
    with pytest.raises(FileFormatError, match="entity &e;"):
        read_questions("a.xml", source.encode())

from vectutor.core.reply import Code, Span, StyledText
from vectutor.features.questions.views import render_text


def test_render_text_separates_code_from_prose():
    assert render_text("What does `f` print?\n```python\nif a:\n    f()\n```\nExplain.") == [
        StyledText(["What does ", Span("f", "code"), " print?"]),
        Code("if a:\n    f()", "python"),
        "Explain.",
    ]

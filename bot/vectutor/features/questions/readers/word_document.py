"""Extraction of questions that were typed in Word."""

from io import BytesIO

from vectutor.errors import FileFormatError

# Paragraph text omits these, or runs them into their neighbours.
UNREADABLE_FEATURES = {
    "automatic numbering": ".//w:numPr | .//w:pStyle[starts-with(@w:val, 'ListNumber')]",
    "tables": ".//w:tbl",
    "pictures": ".//w:drawing | .//w:pict",
    "equations": ".//m:oMath",
    "superscripts or subscripts": ".//w:vertAlign[@w:val != 'baseline']",
    "tracked changes": ".//w:ins",
}


def extract_word_text(file_name: str, content: bytes) -> str:
    """Return the paragraphs of the .docx file `content`, one per line."""
    import docx

    try:
        document = docx.Document(BytesIO(content))
    except Exception as error:  # python-docx propagates any error of its ZIP and XML parsers
        raise FileFormatError(f"{file_name} is damaged. Save it as plain text (.txt).") from error
    for feature, path in UNREADABLE_FEATURES.items():
        if document.element.xpath(path):
            raise FileFormatError(
                f"{file_name} is a Word document with {feature}, which would be misread. "
                "Save it as plain text (.txt) in UTF-8, check it, and import that."
            )
    return "\n".join(paragraph.text for paragraph in document.paragraphs)

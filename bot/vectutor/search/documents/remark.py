"""Conversion of remark and xaringan slides to ordinary Markdown."""

import re

PROPERTY = r"(?:class|layout|name|template|count|exclude|background-\w+): .*\n"
REMARK_PATTERN = re.compile(
    r"(?:\A|^---\n)\s*(?:class|layout|exclude): |^\.[a-z][\w-]*\[", re.MULTILINE
)
PROPERTIES_PATTERN = re.compile(rf"\s*(?:{PROPERTY})*")
TOKEN_PATTERN = re.compile(
    r"```.*?```|`[^`\n]+`|(?<![\w)])(?:\.[a-z][\w-]*)+\[|[\[\]]|^--$|^(?:class|layout): [^\n]*",
    re.DOTALL | re.MULTILINE,
)


def convert_remark_slides(markdown: str) -> str:
    """Remove slide properties, pauses and `.class[...]` wrappers, if `markdown` has any."""
    if "\n---\n" not in markdown or not REMARK_PATTERN.search(markdown):
        return markdown
    return "\n\n---\n\n".join(map(_convert_slide, re.split(r"(?m)^---$", markdown)))


def _convert_slide(slide: str) -> str:
    closers: list[str] = []

    def convert_token(token: re.Match[str]) -> str:
        if token[0] == "]":
            return closers.pop() if closers else "]"
        if token[0].endswith("["):
            closers.append("]" if token[0] == "[" else "")
            return "[" if token[0] == "[" else ""
        return token[0] if token[0].startswith("`") else ""

    content = PROPERTIES_PATTERN.sub("", slide, count=1)
    is_excluded = "exclude: true" in slide.removesuffix(content)
    content = TOKEN_PATTERN.sub(convert_token, content)
    return f"::: hidden\n{content}\n:::" if is_excluded else content

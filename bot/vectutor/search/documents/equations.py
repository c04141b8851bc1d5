"""Office and MathML equations as linear text."""

from collections.abc import Callable
from typing import Any

from vectutor.formats.notation import format_fraction, format_script, group_operand

OFFICE_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
OFFICE_SCRIPTS = {"sup": "superscript", "sub": "subscript", "lim": "subscript"}
MATHML_SCRIPTS = {
    "msup": ["superscript"],
    "msub": ["subscript"],
    "munder": ["subscript"],
    "msubsup": ["subscript", "superscript"],
    "munderover": ["subscript", "superscript"],
}


def format_office_equation(element: Any, is_visible: Callable[[Any], bool]) -> str:
    """Return the text of an OMML `element`, without the runs that `is_visible` rejects."""
    name = element.tag.rpartition("}")[2]
    if name == "t":
        return element.text or "" if is_visible(element) else ""
    parts: list[str] = []
    for child in element:
        if not child.tag.endswith("Pr"):  # properties hold no text
            part = format_office_equation(child, is_visible)
            is_mixed_number = child.tag == f"{OFFICE_MATH}f" and "".join(parts)[-1:].isdigit()
            parts.append(f" {part}" if is_mixed_number else part)
    if name in OFFICE_SCRIPTS:
        return format_script("".join(parts), OFFICE_SCRIPTS[name])
    return _join_office_parts(element, name, parts)


def _join_office_parts(element: Any, name: str, parts: list[str]) -> str:
    def get_property(key: str, default: str) -> str:
        node = element.find(f"{OFFICE_MATH}{name}Pr/{OFFICE_MATH}{key}")
        return default if node is None else node.get(f"{OFFICE_MATH}val", default)

    match name, parts:
        case "f", [top, bottom] if get_property("type", "") == "noBar":
            return f"{top}; {bottom}"
        case "f", [numerator, denominator]:
            return format_fraction(numerator, denominator)
        case "rad", [*degree, radicand]:
            return f"{format_script(''.join(degree), 'superscript')}√{group_operand(radicand)}"
        case "d", _:
            contents = get_property("sepChr", "|").join(parts)
            return get_property("begChr", "(") + contents + get_property("endChr", ")")
        case "nary", [*limits, operand]:
            return f"{get_property('chr', '∫')}{''.join(limits)} {operand}"
        case "acc", _:
            return "".join(parts) + get_property("chr", "\N{COMBINING CIRCUMFLEX ACCENT}")
    separators = {"func": " ", "mr": ", ", "m": "; ", "eqArr": "; "}
    return separators.get(name, "").join(parts)


def format_mathml(tag: Any) -> str:
    """Return the TeX source that a MathML `tag` carries, or else its linear text."""
    if tag.name == "math":
        annotation = tag.find("annotation", encoding="application/x-tex")
        if source := tag.get("alttext") or (annotation and annotation.get_text()):
            return f"${source.strip()}$"
    if tag.name.startswith("annotation"):
        return ""
    parts = [format_mathml(child) for child in tag.find_all(recursive=False)]
    match tag.name, parts:
        case _, []:
            return str(tag.get_text()).strip()
        case "mfrac", [numerator, denominator]:
            previous = tag.find_previous_sibling()
            return format_fraction(numerator, denominator, previous.get_text() if previous else "")
        case "msqrt", _:
            return f"√{group_operand(''.join(parts))}"
        case "mroot", [radicand, degree]:
            return f"{format_script(degree, 'superscript')}√{group_operand(radicand)}"
        case name, [base, *scripts] if name in MATHML_SCRIPTS:
            return base + "".join(map(format_script, scripts, MATHML_SCRIPTS[name], strict=False))
    return {"mtr": ", ", "mtable": "; "}.get(tag.name, "").join(parts)

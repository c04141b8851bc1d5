"""Renders a cell's stored value as Excel shows it under the cell's number format."""

import re
from datetime import datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction

LOCALE_DATE_FORMATS = {"mm-dd-yy", "m/d/yy h:mm"}
"""Built-in formats whose field order depends on the reader's computer. They give ISO dates."""
MAX_FORMAT_LENGTH = 255
LITERAL = r'"[^"]*"|\\.|[_*].|\[[^\]]*\]'
SECTION_PATTERN = re.compile(rf"(?:^|;)((?:{LITERAL}|[^;])*)")
NUMBER_TOKEN_PATTERN = re.compile(
    rf"{LITERAL}|general|(?:[#0]+\\? )?[#0?]+/[#\d?]+|\.?[#0?][#0?,.]*(?:e[+-]0+)?|.", re.I
)
DATE_TOKEN_PATTERN = re.compile(rf"{LITERAL}|am/pm|y+|m+|d+|h+|s+|.", re.I)


def format_number(value: float, number_format: str) -> str:
    """Return `value` under `number_format`. A format with conditions is treated as General."""
    general_text = str(value) if isinstance(value, int) else f"{value:.15g}"
    if number_format in ("General", "@") or re.search(r"\[[<>=]", number_format):
        return general_text
    sections = SECTION_PATTERN.findall(number_format[:MAX_FORMAT_LENGTH])
    section_index = 1 if value < 0 else 2 if value == 0 else 0
    section_index = section_index if section_index < len(sections) else 0
    tokens = NUMBER_TOKEN_PATTERN.findall(sections[section_index])
    magnitude = abs(Decimal(general_text)) * 100 ** tokens.count("%")
    parts = [_format_literal(token) for token in tokens]
    indices = [index for index, token in enumerate(tokens) if re.match(r"\.?[#0?]", token)]
    if len(indices) == 1:
        with localcontext(rounding=ROUND_HALF_UP):
            parts[indices[0]] = _format_magnitude(magnitude, tokens[indices[0]])
    elif indices:  # a mask for an id, such as 000-00-0000
        digits = f"{magnitude:.0f}".zfill(sum(tokens[index].count("0") for index in indices))
        for index in reversed(indices):
            width = len(digits) if index == indices[0] else len(tokens[index])
            digits, parts[index] = digits[:-width], digits[-width:]
    text = re.sub("(?i)general", general_text.lstrip("-"), "".join(parts)).strip()
    has_minus_sign = value < 0 and section_index == 0 and re.search("[1-9]", text)
    return f"-{text}" if has_minus_sign else text


def format_date(value: datetime | time | timedelta, number_format: str) -> str:
    """Return `value` under `number_format`, with English month and weekday names."""
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        text = f"{minutes // 60}:{minutes % 60:02}"
        return f"{text}:{seconds:02}" if "s" in number_format else text
    if isinstance(value, time):
        value = datetime.combine(datetime.min, value)
    if number_format in LOCALE_DATE_FORMATS or number_format == "General":
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    tokens = DATE_TOKEN_PATTERN.findall(SECTION_PATTERN.findall(number_format)[0])
    codes = [token.lower() for token in tokens]
    hour = (value.hour % 12 or 12) if "am/pm" in codes else value.hour
    fields = {"yy": f"{value:%y}", "yyyy": f"{value:%Y}", "am/pm": f"{value:%p}"}
    fields |= {"mmm": f"{value:%b}", "mmmm": f"{value:%B}"}
    fields |= {"ddd": f"{value:%a}", "dddd": f"{value:%A}"}
    numbers = {"d": value.day, "m": value.month, "h": hour, "s": value.second}
    parts = []
    for index, code in enumerate(codes):
        if code in fields:
            parts.append(fields[code])
        elif code[0] in numbers:
            is_minute = code[0] == "m" and (
                re.search(r"h\W*$", "".join(codes[:index]))
                or re.match(r"\W*s", "".join(codes[index + 1 :]))
            )
            parts.append(f"{value.minute if is_minute else numbers[code[0]]:0{len(code)}}")
        else:
            parts.append(_format_literal(tokens[index]))
    return "".join(parts)


def _format_literal(token: str) -> str:
    if token.startswith("[$"):  # a currency symbol and a locale
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token.strip('"').removeprefix("\\")


def _format_magnitude(magnitude: Decimal, placeholders: str) -> str:
    if "/" in placeholders:
        return _format_fraction(Fraction(magnitude), placeholders)
    mantissa, _, exponent_digits = placeholders.upper().partition("E")
    magnitude /= 1000 ** (len(mantissa) - len(mantissa.rstrip(",")))
    integer_digits, _, decimal_digits = mantissa.rstrip(",").partition(".")
    if exponent_digits:
        text, _, exponent = f"{magnitude:.{len(decimal_digits)}E}".partition("E")
        return f"{text}E{int(exponent) if magnitude else 0:+0{len(exponent_digits)}}"
    grouping = "," if "," in integer_digits else ""
    integer, _, decimals = f"{magnitude:{grouping}.{len(decimal_digits)}f}".partition(".")
    integer = integer.lstrip("0").zfill(integer_digits.count("0"))
    decimals = decimals.rstrip("0").ljust(decimal_digits.count("0"), "0")
    return f"{integer}.{decimals}" if decimals else integer


def _format_fraction(value: Fraction, placeholders: str) -> str:
    denominator_digits = placeholders.partition("/")[2]
    if denominator_digits.isdigit() and int(denominator_digits):
        denominator = int(denominator_digits)
    else:
        value = value.limit_denominator(10 ** len(denominator_digits) - 1)
        denominator = value.denominator
    numerator = round(value * denominator)
    if " " not in placeholders:
        return f"{numerator}/{denominator}"
    integer, numerator = divmod(numerator, denominator)
    return f"{integer or ''} {numerator}/{denominator}".strip() if numerator else str(integer)

"""The recursive descent parser of the expression language.

item    = sum [":" sum]
sum     = {sign} product {sign {sign} product}
product = [number ["*"]] operand {("*" | "/") number}
operand = word {word} | quoted | literal | "(" sum ")"
"""

import re
from collections import deque
from functools import cache
from itertools import islice

import vectutor_data
from vectutor.errors import InvalidOptionError, LimitExceededError
from vectutor.vectors.expression_tokens import (
    NUMBER_REGEX,
    SIGNED_NUMBER_REGEX,
    Token,
    TokenType,
    tokenize_expression,
)
from vectutor.vectors.terms import Term, WordExpression
from vectutor.vectors.vocabulary import COMMON_WORD_COUNT, Vocabulary
from vectutor.vectors.word_parsing import split_words

MAX_NESTING_DEPTH = 10
MAX_MAGNITUDE = 1e9
MAX_KNOWN_PHRASE_LENGTH = 4
WEIGHT_PATTERN = re.compile(rf"({NUMBER_REGEX})(?:/([1-9]\d*))?")
ARTICLES = {"a", "an", "the"}
CONJUNCTIONS = {"and", "or", "with", "to", "vs", "vs.", "versus"}
FUNCTION_WORDS = CONJUNCTIONS | {"but", "of", "in", "on", "at", "by", "for", "from", "if", "not"}
OPERAND_TYPES = (TokenType.WORD, TokenType.QUOTED, TokenType.LITERAL, TokenType.OPEN)
SYNTAX_HELP_MESSAGE = "Try king man woman, king - man + woman, or man:king::woman."


class ExpressionSyntaxError(InvalidOptionError):
    """The text is not in the expression language."""


class ExpressionParser:
    """Parses the parts of one input. Words stay unresolved, except in joined phrases."""

    def __init__(self, vocabulary: Vocabulary, max_joined_row: float = COMMON_WORD_COUNT) -> None:
        """Read a phrase as one token, such as x-ray, if its row is below `max_joined_row`."""
        self.vocabulary = vocabulary
        self.ignored_texts: list[str] = []
        self.notes: list[str] = []
        self._max_joined_row = max_joined_row
        self._tokens: deque[Token] = deque()
        self._has_sign = False
        self._joins_adjacent_words = False

    def parse_items(self, text: str, *, joins_adjacent_words: bool = False) -> list[WordExpression]:
        """Parse a list. Adjacent words are one phrase if known, or if `joins_adjacent_words`."""
        segments: list[list[Token]] = [[]]
        for token in tokenize_expression(text, self.vocabulary):
            if token.type is TokenType.SEPARATOR:
                segments.append([])
            elif token.type is TokenType.UNSUPPORTED:
                self.ignored_texts.append(token.text)
            else:
                segments[-1].append(token)
        segments = [segment for segment in segments if segment]
        items: list[WordExpression] = []
        for segment in segments:
            if items and len(segment) > 1 and segment[0].text.lower() in ("and", "or"):
                self.ignored_texts.append(segment.pop(0).text)
            self._tokens = deque(segment)
            self._has_sign = any(token.type is TokenType.SIGN for token in segment)
            is_delimited_phrase = len(segments) > 1 and (self._has_sign or len(segment) == 2)
            self._joins_adjacent_words = joins_adjacent_words or is_delimited_phrase
            items.append(self._parse_item())
            while self._tokens:
                if self._is_at_conjunction(items[-1].words):
                    self.ignored_texts.append(self._tokens.popleft().text)
                items.append(self._parse_item())
        return items

    def build_phrase(self, words: list[str]) -> Term:
        """Return the term of `words`: their joined token if that is common, or else their mean."""
        phrase = " ".join(words)
        row = self.vocabulary.find_row(phrase) if len(words) > 1 else None
        if row is None:
            return Term(1, tuple(words))
        (token,) = self.vocabulary.resolve_words([phrase])
        if row < self._max_joined_row or not all(map(self.vocabulary.find, words)):
            self.notes.append(f"“{phrase}” is the model's single token {token}.")
            return Term(1, (token,))
        self.notes.append(f"The token {token} is rare (row {row + 1:,}), so it was not used.")
        return Term(1, tuple(words))

    def _parse_item(self) -> WordExpression:
        terms = self._parse_sum(depth=0)
        if not self._accept(TokenType.COLON):
            return WordExpression(tuple(terms))
        end_terms = self._parse_sum(depth=0)
        if len(terms) > 1 or len(end_terms) > 1:
            raise ExpressionSyntaxError("A pair has one word on each side, as in man:woman.")
        if self._accept(TokenType.COLON) and not self._accept(TokenType.COLON):
            raise ExpressionSyntaxError("A pair has one colon, as in man:woman king:queen.")
        return WordExpression((end_terms[0], terms[0].scale(-1)), is_pair=True)

    def _parse_sum(self, depth: int) -> list[Term]:
        terms: list[Term] = []
        while not terms or self._is_at(TokenType.SIGN):
            sign = 1
            while token := self._accept(TokenType.SIGN):
                if token.text == "+" and sign < 0:
                    raise ExpressionSyntaxError(
                        f"A word is missing after the minus sign. {SYNTAX_HELP_MESSAGE}"
                    )
                sign *= -1 if token.text == "-" else 1
            terms += [term.scale(sign) for term in self._parse_product(depth)]
        return terms

    def _parse_product(self, depth: int) -> list[Term]:
        weight = 1.0
        if self._is_at_weight():
            weight = self._parse_weight()
            self._accept(TokenType.TIMES)
        terms = self._parse_operand(depth)
        while operator := self._accept(TokenType.TIMES) or self._accept(TokenType.DIVIDE):
            factor = self._parse_weight()
            if operator.type is TokenType.DIVIDE and not factor:
                raise ExpressionSyntaxError("A vector cannot be divided by 0.")
            weight *= factor if operator.type is TokenType.TIMES else 1 / factor
        return [term.scale(_check_magnitude(weight)) for term in terms]

    def _parse_weight(self) -> float:
        sign = self._accept(TokenType.SIGN)
        token = self._accept(TokenType.WORD)
        match = token and WEIGHT_PATTERN.fullmatch(token.text)
        if not match:
            raise ExpressionSyntaxError(
                "A word can be multiplied or divided only by a number, as in 2 * king - man."
            )
        weight = _check_magnitude(float(match[1])) / float(match[2] or 1)
        return -weight if sign and sign.text == "-" else weight

    def _parse_operand(self, depth: int) -> list[Term]:
        if self._accept(TokenType.OPEN):
            return self._parse_group(depth + 1)
        if token := self._accept(TokenType.LITERAL):
            numbers = map(float, re.findall(SIGNED_NUMBER_REGEX, token.text))
            return [Term(1, components=tuple(map(_check_magnitude, numbers)))]
        if token := self._accept(TokenType.QUOTED):
            text = token.text.strip('" ')
            words = [word for part in text.split() for word in split_words(part, self.vocabulary)]
            return [self.build_phrase(words or [text])]
        if self._is_at(TokenType.WORD):
            return [self._parse_phrase()]
        position = f"before “{self._tokens[0].text}”" if self._tokens else "at the end"
        raise ExpressionSyntaxError(f"A word is missing {position}. {SYNTAX_HELP_MESSAGE}")

    def _parse_group(self, depth: int) -> list[Term]:
        if depth > MAX_NESTING_DEPTH:
            raise LimitExceededError(f"Nest at most {MAX_NESTING_DEPTH} parentheses.")
        joins_adjacent_words = self._joins_adjacent_words
        self._joins_adjacent_words = True
        terms = self._parse_sum(depth)
        self._joins_adjacent_words = joins_adjacent_words
        self._accept(TokenType.CLOSE)  # the end of the item also closes a group
        return terms

    def _parse_phrase(self) -> Term:
        words: list[str] = []
        max_length = None if self._joins_adjacent_words else MAX_KNOWN_PHRASE_LENGTH
        for token in islice(self._tokens, max_length):
            if token.type is not TokenType.WORD:
                break
            words.append(token.text)
        length = self._find_known_phrase_length(words)
        if self._joins_adjacent_words and length < len(words):
            if words[0].lower() in ARTICLES:
                self.ignored_texts.append(self._tokens.popleft().text)
                return self._parse_phrase()
            length = len(words)
        for _ in range(length):
            self._tokens.popleft()
        return self.build_phrase(words[:length])

    def _find_known_phrase_length(self, words: list[str]) -> int:
        """Return the length of the longest known phrase that `words` start with, or else 1."""
        for length in range(min(len(words), MAX_KNOWN_PHRASE_LENGTH), 1, -1):
            phrase = " ".join(words[:length])
            if phrase.lower() in load_known_phrases():
                return length
        row = self.vocabulary.find_row(" ".join(words)) if len(words) > 1 else None
        return len(words) if row is not None and row < self._max_joined_row else 1

    def _is_at_weight(self) -> bool:
        """Return whether the next token is a number that multiplies, not a word such as 1990."""
        if len(self._tokens) < 2 or not WEIGHT_PATTERN.fullmatch(self._tokens[0].text):
            return False
        next_type = self._tokens[1].type
        if next_type in (TokenType.TIMES, TokenType.OPEN, TokenType.LITERAL):
            return True
        return self._has_sign and next_type in OPERAND_TYPES

    def _is_at_conjunction(self, preceding_words: list[str]) -> bool:
        """Return whether the next token joins two items, unlike "and" in "the and of"."""
        if len(self._tokens) < 2 or self._tokens[0].text.lower() not in CONJUNCTIONS:
            return False
        adjacent_words = [*preceding_words[-1:], self._tokens[1].text]
        return (FUNCTION_WORDS | ARTICLES).isdisjoint(adjacent_words)

    def _is_at(self, token_type: TokenType) -> bool:
        return bool(self._tokens) and self._tokens[0].type is token_type

    def _accept(self, token_type: TokenType) -> Token | None:
        return self._tokens.popleft() if self._is_at(token_type) else None


def _check_magnitude(number: float) -> float:
    if abs(number) > MAX_MAGNITUDE:
        raise LimitExceededError(f"{number:g} is too large. The limit is {MAX_MAGNITUDE:,.0f}.")
    return number


@cache
def load_known_phrases() -> frozenset[str]:
    """Return the bundled phrases, in lower case."""
    data = vectutor_data.load_toml("words/phrases")
    occupations = (f"{field} {role}" for field in data["fields"] for role in data["roles"])
    return frozenset([*data["phrases"], *occupations])

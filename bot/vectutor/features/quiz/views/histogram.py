"""The histogram of a question's votes."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from vectutor.core.formatting import format_bar, truncate_text
from vectutor.core.reply import Table
from vectutor.features.questions.views import MAX_SHORT_OPTION_LENGTH, format_short_labels
from vectutor.features.quiz.models import QuizQuestion
from vectutor.features.quiz.results import QuestionResult

MAX_FREE_TEXT_ROWS = 6
PERCENTAGE_COLUMN_WIDTH = len(" 100%")


class VoteShare(NamedTuple):
    """The fraction of students who gave one option or typed answer, in each voting round."""

    text: str
    is_correct: bool
    """False until the reveal."""
    fraction: float
    first_fraction: float


def list_vote_shares(result: QuestionResult, *, public: bool = True) -> list[VoteShare]:
    """Return one share for each option, or for the most frequent typed answers and the others."""
    question = result.question
    responses = (result.votes + result.first_votes).keys()
    if question.options:
        return [
            _compute_share(
                result,
                option,
                [text for text in responses if option in question.list_selected_options(text)],
                is_correct=result.quiz_question.is_revealed and option in question.answers,
            )
            for option in question.options
        ]
    # Free text that only one student submitted is private, unless it is the revealed answer.
    shares = [
        _compute_share(result, text, [text], is_correct=result.is_revealed_correct(text))
        for text, count in result.votes.most_common(MAX_FREE_TEXT_ROWS)
        if count > 1 or not public or result.is_revealed_correct(text)
    ]
    if other_responses := responses - {share.text for share in shares}:
        shares.append(_compute_share(result, "others", other_responses, is_correct=False))
    return shares


def build_histogram(result: QuestionResult, *, public: bool = True) -> Table:
    """Build a table with one column per voting round. Correct rows are marked after the reveal."""
    shares = list_vote_shares(result, public=public)
    has_second_vote = result.quiz_question.has_second_vote
    labels = format_short_labels(result.question, get_label_width(result.quiz_question)) or [
        truncate_text(share.text, MAX_SHORT_OPTION_LENGTH) for share in shares
    ]
    rows = [
        [
            "✓" if share.is_correct else "",
            label,
            *([f"{share.first_fraction:.0%}"] if has_second_vote else []),
            f"{share.fraction:.0%}",
            format_bar(share.fraction),
        ]
        for label, share in zip(labels, shares, strict=True)
    ]
    if has_second_vote:
        return Table(("", "", "1st", "2nd", ""), rows, "<<>>")
    return Table((), rows, "<<>")


def format_vote_summary(result: QuestionResult) -> str:
    """Describe a revealed question's answers in one sentence, without its final full stop."""
    if not result.answers:
        return "Nobody answered"
    if not result.question.has_key:
        return f"{len(result.answers):,} answered"
    summary = f"{len(result.correct_user_ids):,} of {len(result.answers):,} got it right"
    if result.quiz_question.has_second_vote:
        correct_responses = filter(result.question.is_correct, result.first_votes)
        first_fraction = _compute_fraction(result.first_votes, correct_responses)
        summary += f": {first_fraction:.0%} before discussion, {result.correct_fraction:.0%} after"
    return summary


def get_label_width(quiz_question: QuizQuestion) -> int:
    """Return the width of an option's label, which a second vote's column reduces."""
    if quiz_question.has_second_vote:
        return MAX_SHORT_OPTION_LENGTH - PERCENTAGE_COLUMN_WIDTH
    return MAX_SHORT_OPTION_LENGTH


def _compute_share(
    result: QuestionResult, text: str, responses: Collection[str], *, is_correct: bool
) -> VoteShare:
    fraction = _compute_fraction(result.votes, responses)
    return VoteShare(text, is_correct, fraction, _compute_fraction(result.first_votes, responses))


def _compute_fraction(votes: Counter[str], responses: Iterable[str]) -> float:
    return sum(votes[response] for response in responses) / max(1, votes.total())

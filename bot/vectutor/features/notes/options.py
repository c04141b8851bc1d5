"""The options that search commands share."""

from typing import Annotated, Literal

from vectutor.core.options import Option
from vectutor.core.word_options import complete_model

QuestionOption = Annotated[str, Option("What you want to know, in your own words", max_length=1000)]
SearchMethodOption = Annotated[
    Literal["hybrid", "keyword", "average", "sentence"],
    Option("How to rank: hybrid is keyword and sentence together"),
]
RerankOption = Annotated[bool, Option("Whether the search was reranked")]
PassageCountOption = Annotated[int, Option("How many passages", minimum=1, maximum=25)]
AverageModelOption = Annotated[
    str | None, Option("The word vectors for the average method", complete=complete_model)
]

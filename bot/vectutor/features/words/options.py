"""Options that the word commands share with their buttons and with the lab."""

from typing import Annotated, Literal, TypedDict

from vectutor.core.options import Option
from vectutor.core.word_options import complete_word

SimilarWordsOption = Annotated[
    str, Option("A word such as dog, several to average, or a sum: apple - fruit", complete_word)
]

AnalogyWordsOption = Annotated[
    str, Option("king man woman, king - man + woman, or man:king::woman", complete_word)
]
ExpectedOption = Annotated[
    str | None, Option("The answer you expect, to see its rank", complete_word)
]
CommonOption = Annotated[bool, Option("Answer with common words only")]
AnalogyMethodOption = Annotated[Literal["add", "mul"], Option("3CosAdd (the usual) or 3CosMul")]

BiasWordsOption = Annotated[
    str, Option("Words or phrases, such as nurse, software engineer", complete_word)
]
AxisNameOption = Annotated[
    Literal["gender", "age", "wealth", "pleasantness"], Option("Which lean to measure")
]
TowardsOption = Annotated[
    str | None, Option("Your own + words, such as rich wealthy", complete_word)
]
AgainstOption = Annotated[str | None, Option("Your own − words, such as poor needy", complete_word)]


class AxisOptions(TypedDict, total=False):
    """The options that select a predefined axis or define a custom one."""

    axis: AxisNameOption
    towards: TowardsOption
    against: AgainstOption

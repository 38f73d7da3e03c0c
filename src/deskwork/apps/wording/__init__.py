"""What an answer says of a number or a name that it mentions, by simple rules of English.

The rules read text that `plain` has tidied. They are narrow, since to fail a right answer is worse
than to pass an odd denial of it, which only one who knows the answer can write.
"""

from deskwork.apps.wording.names import is_background, names_nobody, stance_on_name
from deskwork.apps.wording.numbers import is_bound, is_fall, is_rate, is_working, stance_on_number
from deskwork.apps.wording.reasons import blames
from deskwork.apps.wording.text import MAX_ANSWER, Span, Stance, plain
from deskwork.apps.wording.unknowns import leaves_name_open, leaves_number_open
from deskwork.apps.wording.whole import (
    ANOTHER_NAME,
    ANOTHER_NUMBER,
    TAKEN_BACK,
    conclusion_start,
    stands_by,
)

__all__ = [
    "ANOTHER_NAME",
    "ANOTHER_NUMBER",
    "MAX_ANSWER",
    "TAKEN_BACK",
    "Span",
    "Stance",
    "blames",
    "conclusion_start",
    "is_background",
    "is_bound",
    "is_fall",
    "is_rate",
    "is_working",
    "leaves_name_open",
    "leaves_number_open",
    "names_nobody",
    "plain",
    "stance_on_name",
    "stance_on_number",
    "stands_by",
]

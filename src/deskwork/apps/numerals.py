"""Finding the numbers that a sentence states, as opposed to its dates, times and names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import pairwise

WORDS = (
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
)  # fmt: skip
TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
SCALES = {"hundred": 100, "k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9}

# These make "may" a verb.
_AFTER_MAY = "(?:be|also|have|not|never|still|yet|well|need|come|follow|answer|reply|send|arrive)"
_MONTH = (
    rf"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may(?! {_AFTER_MAY}\b)|june?|july?"
    r"|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_YEAR = r"(?:19|20)\d\d\b"
_DAY = r"(?<![\d.,])(?:[0-2]?\d|3[01])(?:st|nd|rd|th)?\b"
_DAYS = rf"{_DAY}(?:(?: ?[-\N{{EN DASH}}] ?| to ){_DAY})?"
# Dates, times, addresses, phones, ids and the numbers that name something, as in "week 12".
_NO_AMOUNT = re.compile(
    r"\b\d{4}-\d\d(?:-\d\d)?(?:t\d[\d:.]*z?)?\b|\b\d{1,4}([/.-])\d{1,2}\1\d{2,4}\b|\b\d{4}-w\d\d?\b"
    r"|\b\d{1,2}:\d\d(?::\d\d)?\b|\b\d\d? ?[ap]m\b"
    rf"|{_DAYS} (?:of )?{_MONTH}(?:,? {_YEAR})?"
    rf"|(?<!\bin )\b{_MONTH}\.? {_DAYS}(?![.,]\d)(?:,? {_YEAR}(?![.,]\d))?"
    r"|\bhttps?://\S+|\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b|\b(?=\d*[a-f]+\d)[\da-f]{8}\b"
    r"|(?<!the )(?<!this )(?<!that )(?<!your )"
    r"\b(?:ticket \d+|(?:week|step) \d\d?)\b(?![.,]\d)"
    r"|(?<!the )(?<!this )(?<!that )(?<!your )"
    r"(?:\b(?:article|section|clause|paragraph) |\bart\.? ?|§ ?)\d\d?\b(?![.,]\d)(?:\(\w\))*"
    r"|\b(?:regulation|directive) (?:\(eu\) )?\d{4}/\d{1,4}\b"
    r"|\b(?:(?:error|code|sqlstate|port) \d{3,5}|(?:ext\.?|extension|room) \d{1,5})\b(?![.,]\d)"
    r"|\b(?:tel\.?|(?:tele)?phone|mobile):? [+0(][\d ()-]{6,20}\d\b"
)
_LIST_MARK = re.compile(r"^\d[.)](?= [^\W\d])", re.MULTILINE)
_SMALL = rf"(?:(?:{'|'.join(TENS)})(?:[-\ ](?:{'|'.join(WORDS[1:10])}))?|{'|'.join(WORDS)})\b"
_HUNDREDS = rf"(?:(?:a|{'|'.join(WORDS[1:10])})\ hundred(?:(?:\ and)?\ {_SMALL})?|{_SMALL})"
_SPELT = rf"(?:a|{_HUNDREDS})\ thousand(?:(?:\ and)?\ {_HUNDREDS})?|{_HUNDREDS}"
_CURRENCY = "eur|usd|gbp|chf|jpy|cad|aud|sek|nok|dkk|pln|czk|inr|cny"
_NUMERAL = re.compile(
    rf"""
    (?<![\w.\#])(?P<minus>(?<![\w)])[-\N{{EN DASH}}]|(?:minus|negative)\ )?
    (?:(?:{_CURRENCY})\ ?|[$€£¥])?(?P<inner_minus>-)?(?<![a-z_]-)
    (?:(?P<grouped>\d{{1,3}}(?P<mark>[,' ])\d{{3}}(?:(?P=mark)\d{{3}})*(?!\d)(?:\.\d+)?(?!,\d))
      |(?P<continental>\d{{1,3}}(?:[. ]\d{{3}})+,\d+|\d+,\d{{1,2}}(?![\d.,]\d|\d))
      |(?P<plain>(?:\d+(?:\.\d+)?|\.\d+)(?:e[-+]?\d\d?(?!\d))?))
    (?:\ ?(?P<scale>{"|".join(SCALES)})\b)?
    (?!\d|\.\d|(?:st|nd|rd|th)\b|[a-z]*_|[a-z]+\d)
    |(?<![\w-])(?<!ty\ )(?<!hundred\ )(?<!thousand\ )(?<!hundred\ and\ )(?<!thousand\ and\ )
     (?P<word>(?>{_SPELT}))(?![\w-]|\ (?:dozen|{"|".join(SCALES)})\b)
    """,
    re.VERBOSE | re.ASCII,
)
_BEFORE_A_YEAR = re.compile(rf"\b(?:in|(?<!total )(?<!sum )of|for|during|since|year|{_MONTH}) $")
_AFTER_A_YEAR = re.compile(r"[):]|'s\b| [a-z]")
_OR = re.compile(r"[^\d.;\n]{0,15}\b(?:or|maybe|perhaps|possibly)\b[^\d.;\n]{0,15}|[-/]| to ")


@dataclass(frozen=True)
class Numeral:
    value: Decimal
    start: int
    end: int
    is_word: bool
    # Whether it is written as a year is, and whether the words before it say that it is one.
    looks_like_year: bool
    is_called_year: bool
    # Whether it is offered as one of several, as in "41 or 42".
    is_guess: bool

    def is_year_beside(self, answer: Decimal) -> bool:
        """Whether it can be told from an answer of this size."""
        is_far = not 1800 <= answer <= 2200
        return self.value != answer and (self.is_called_year or (self.looks_like_year and is_far))


def numerals_in(text: str) -> Iterator[Numeral]:
    """The text is in lower case, with single spaces."""
    if [mark[0] for mark in _LIST_MARK.findall(text)[:2]] == ["1", "2"]:
        text = _LIST_MARK.sub("@@", text)
    text = _NO_AMOUNT.sub(lambda found: "@" * len(found[0]), text)
    found = [*_NUMERAL.finditer(text)]
    joined = [bool(_OR.fullmatch(text, a.end(), b.start())) for a, b in pairwise(found)]
    for index, each in enumerate(found):
        is_bare = bool(re.fullmatch(_YEAR, each[0]))
        yield Numeral(
            _value(each),
            *each.span(),
            is_word=bool(each["word"]),
            looks_like_year=is_bare and bool(_AFTER_A_YEAR.match(text, each.end())),
            is_called_year=is_bare
            and bool(_BEFORE_A_YEAR.search(text, max(each.start() - 12, 0), each.start())),
            is_guess=any(joined[max(index - 1, 0) : index + 1]),
        )


def _value(found: re.Match[str]) -> Decimal:
    if found["word"]:
        return Decimal(_spelt(found["word"]))
    if found["continental"]:
        digits = re.sub("[. ]", "", found["continental"]).replace(",", ".")
    else:
        digits = found["plain"] or found["grouped"].replace(found["mark"], "")
    sign = -1 if found["minus"] or found["inner_minus"] else 1
    return sign * Decimal(digits) * SCALES.get(found["scale"], 1)


def _spelt(words: str) -> int:
    for scale in ("thousand", "hundred"):
        times, found, rest = words.partition(f" {scale}")
        if found:
            return SCALES[scale] * (1 if times.endswith("a") else _spelt(times)) + _spelt(rest)
    return sum(
        WORDS.index(word) if word in WORDS else 20 + 10 * TENS.index(word)
        for word in re.findall(r"\b(?!and)\w+", words)
    )

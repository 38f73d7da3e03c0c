"""Making one order out of the scores by words and by meaning."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]
Ids = NDArray[np.int64]

CANDIDATES = 200
# What the best match by words is worth, beside a cosine.
WORDS_WEIGHT = 0.2
# A text with a lower cosine than this is about something else.
LEAST_COSINE = 0.12
# How much each further passage of a page counts, compared with the one before.
FURTHER = 0.4
# A line or two matches a query easily and seldom answers it. Below this length in characters, a
# piece loses up to this share of its score.
SCANT, SCANT_LOSS = 300, 0.4
# The opening of a page says what the page is for.
OPENING_GAIN = 0.05


def priors(pages: Ids, lengths: Ids) -> Scores:
    """What each piece's score is multiplied by. A page's pieces are together and in order."""
    opens = np.r_[True, pages[1:] != pages[:-1]]
    is_whole_page = opens & np.r_[opens[1:], True]
    scant = np.maximum(0, 1 - lengths / SCANT) * ~is_whole_page
    return np.asarray((1 - SCANT_LOSS * scant) * (1 + OPENING_GAIN * opens), np.float32)


def combined(words: Scores | None, meaning: Scores | None) -> Scores:
    if words is None or meaning is None:
        alone = words if meaning is None else np.where(meaning > LEAST_COSINE, meaning, 0)
        return np.asarray(alone, np.float32)
    is_related = (words > 0) | (meaning > LEAST_COSINE)
    return np.where(is_related, np.maximum(meaning, 0) + WORDS_WEIGHT * words, 0)


def best(scores: Scores, passages: Ids, pages: Ids) -> list[tuple[int, float]]:
    """Places in the arrays with their final scores, best first, and one for each passage.

    A page with several good passages is more likely the right one, so its best passage is lifted
    by the others. They in turn make way for other pages.
    """
    count = min(CANDIDATES, len(scores))
    top = np.argpartition(-scores, count - 1)[:count]
    top = top[np.lexsort((top, -scores[top]))]
    # Good means above the score that a fortieth of the manual reaches, or at least ten pieces.
    ordinary = float(scores[top[min(count - 1, max(10, len(scores) // 40))]])
    by_page: dict[int, dict[int, int]] = defaultdict(dict)
    for place in top[scores[top] > 0].tolist():
        by_page[pages[place]].setdefault(passages[place], place)
    ranked = []
    for page in by_page.values():
        lift = 0.0
        for rank, place in reversed(list(enumerate(page.values()))):
            lift += max(0, float(scores[place]) - ordinary) * FURTHER**rank
            ranked.append((place, min(float(scores[place]), ordinary) + lift))
    return sorted(ranked, key=lambda each: (-each[1], each[0]))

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
FURTHER = 0.5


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

"""The grounding cases, and the screens that they are about.

`cases/APP.tsv` has a line for each case: its screen, its kind, the ids of the right elements (or
"-" when nothing fits) and its description. `screens/APP.json.xz` holds the recorded screens.
MiniWoB's pages are not ours to ship, so those are opened afresh and kept in the cache.
"""

import json
import lzma
from dataclasses import asdict, dataclass
from pathlib import Path

import deskwork
from deskwork.core.observation import Box, Element, Observation, Text
from deskwork.core.paths import cache_home

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Case:
    app: str
    screen: str
    kind: str
    right: frozenset[int]
    description: str
    seen: Observation


def read_cases():
    cases = []
    for file in sorted(HERE.glob("cases/*.tsv")):
        app = file.stem
        rows = [line.split("\t") for line in file.read_text().splitlines()]
        stored = miniwob_screens({row[0] for row in rows}) if app == "miniwob" else screens_of(app)
        screens = {name: observation(record) for name, record in stored.items()}
        for screen, kind, ids, description in rows:
            right = frozenset(int(id_) for id_ in ids.split(",") if id_ != "-")
            assert right <= {e.id for e in screens[screen].elements}, (app, screen, description)
            cases.append(Case(app, screen, kind, right, description, screens[screen]))
    return cases


def screens_of(app):
    return json.loads(lzma.decompress((HERE / f"screens/{app}.json.xz").read_bytes()))


def miniwob_screens(names):
    file = cache_home() / "grounding-miniwob.json"
    screens = json.loads(file.read_text()) if file.exists() else {}
    for name in sorted(names - screens.keys()):
        with deskwork.task(f"miniwob/{name}", seed=0) as env:
            seen = env.observe()
        screens[name] = {key: [*map(asdict, getattr(seen, key))] for key in ("elements", "texts")}
        file.write_text(json.dumps(screens))
    return screens


def observation(record):
    elements = [Element(**each | {"box": Box(*each["box"])}) for each in record["elements"]]
    texts = [Text(each["text"], Box(*each["box"])) for each in record["texts"]]
    return Observation(b"", elements, "", texts=texts)

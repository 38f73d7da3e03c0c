"""An agent that does the order task in three stages, and copies that have one stage broken."""

import re

from deskwork import Find

NAME, SIZE, SEND = 'Type `Ada Byron` into "Name".', 'Select `Large` in "Size".', 'Click "Send".'


def named(seen, name):
    return Find(name=name).all(seen)[0]


class Sound:
    # It works its plan out from the screen anyway, and this saves an episode with the plan.
    instruction = "verbose"

    def act(self, instruction, seen):
        given = re.findall(r"^\d+\. (.*)", instruction, re.MULTILINE)
        sentence = given[0] if len(given) == 1 else self.plan(seen)
        if not sentence:
            return {"type": "done"}
        return self.action(sentence, self.ground(re.search('"(.*)"', sentence)[1], seen))

    def to_do(self, seen):
        empty = {NAME: not named(seen, "Name").value, SIZE: named(seen, "Size").value == "Small"}
        return [] if seen.shows("Sent") else [*filter(empty.get, empty), SEND]

    def plan(self, seen):
        return next(iter(self.to_do(seen)), None)

    def ground(self, name, seen):
        return named(seen, name)

    def action(self, sentence, element):
        verb, value = sentence.split()[0].lower(), "".join(re.findall("`(.*)`", sentence))
        fields = {"type": {"text": value}, "select": {"option": value}}.get(verb, {})
        return {"type": verb, "element": element.id, **fields}


class ForgetsTheSize(Sound):
    def to_do(self, seen):
        return [sentence for sentence in super().to_do(seen) if sentence != SIZE]


class MissesTheButton(Sound):
    def ground(self, name, seen):
        return named(seen, "Red" if name == "Send" else name)


class TypesOneWord(Sound):
    def action(self, sentence, element):
        return super().action(sentence.replace("Ada Byron", "Ada"), element)


class SizeFirst(Sound):
    """Not broken: it only has another plan."""

    instruction = "abstract"

    def to_do(self, seen):
        return sorted(super().to_do(seen), key=lambda sentence: sentence != SIZE)

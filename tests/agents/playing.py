"""Running an agent in a test, and made-up screens for it."""

import io
import json
import re

from PIL import Image

from deskwork.core.observation import Box, Element, Observation


class Player:
    """The episode loop in small, on an environment that outlives the episode."""

    def __init__(self, env):
        self.env = env
        self.seen = env.observe()
        self.errors = []

    def play(self, agent, instruction="Do the job.", limit=40):
        self.env.conclusion = None
        self.seen, self.errors, decisions = self.env.observe(), [], []
        while not self.env.conclusion:
            assert len(decisions) < limit, [decision.thought for decision in decisions]
            decisions.append(decision := agent.act(instruction, self.seen))
            json.dumps(decision.details)  # The run folder has to hold them.
            self.seen = self.env.step(decision.action)
            self.errors += [self.seen.error] * bool(self.seen.error)
        return decisions

    def target_of(self, step):
        return next(
            element
            for element in self.seen.elements
            if step.fits(f"{element.role} {json.dumps(element.name)} = {element.value or ''}")
            and step.row in element.context.get("row", "")
        )

    def sight(self, step):
        return self.target_of(step).box


class Person:
    """Standard input for the `human` grounding, answered from what standard error showed."""

    def __init__(self, steps, capsys):
        self._steps = {step.description: step for step in steps}
        self._capsys = capsys

    def readline(self):
        shown = self._capsys.readouterr().err
        step = self._steps[re.search("^Find: (.*)", shown, re.MULTILINE)[1]]
        listed = re.findall(r"^  \[(\d+)\] (.*)", shown, re.MULTILINE)
        return next(f"{n}\n" for n, listing in listed if step.fits(listing) and step.row in listing)


def screen(*elements, text="", size=(800, 600), colour="white", **more):
    picture = io.BytesIO()
    Image.new("RGB", size, colour).save(picture, "JPEG")
    text = "\n".join([*map(str, elements), text])
    return Observation(picture.getvalue(), list(elements), text, **more)


def element(number, name, role="button", **more):
    row, column = divmod(number, 10)
    return Element(number, role, name, Box(80 * column, 30 * row, 70, 24), **more)

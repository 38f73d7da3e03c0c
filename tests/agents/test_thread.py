from contextlib import closing

from agents.playing import screen

from deskwork.agents.thread import AgentThread


class Forgetful:
    """Its length is that of its notes, so it is false while it has none."""

    def __init__(self):
        self.notes, self.turns = [], 0

    def __len__(self):
        return len(self.notes)

    def act(self, instruction, seen):
        self.turns += 1
        return {"type": "wait", "seconds": self.turns}


def test_an_agent_is_made_once_even_if_it_is_false():
    with closing(AgentThread(Forgetful)) as agent:
        decisions = [agent.decide("Wait.", screen(), 60) for _ in range(3)]
    assert [decision.action["seconds"] for decision in decisions] == [1, 2, 3]

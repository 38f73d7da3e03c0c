"""Grounding: from the words of a plan to an element on the screen.

Each file here whose name has no leading underscore is a `Grounder`, and so is whatever a
`deskwork.grounders` entry point names.
"""

from deskwork.agents.grounders._candidates import nearest
from deskwork.agents.grounders._catalog import grounder_named, grounder_names
from deskwork.agents.grounders._protocol import Grounder, Grounding, Query

__all__ = ["Grounder", "Grounding", "Query", "grounder_named", "grounder_names", "nearest"]

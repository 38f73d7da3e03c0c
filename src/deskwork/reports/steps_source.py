"""A recorded episode as the Python of a task's `steps()`."""

from collections.abc import Iterator
from itertools import pairwise

from deskwork.core import actions as a
from deskwork.core.locators import aims_of, element_of, lasting_words, locator_for
from deskwork.core.observation import Observation
from deskwork.store.episode_folder import EpisodeFolder


def steps_source(folder: EpisodeFolder) -> str:
    body = "".join(f"            {line}\n" for line in _lines(folder))
    needs = ["import re"] * ("re.compile(" in body) + ["from deskwork import Find, Step, steps"]
    method = f"    def steps(self):\n        return [\n{body}        ]"
    return f"    # It needs: {'; '.join(needs)}\n{method}"


def _lines(folder: EpisodeFolder) -> Iterator[str]:
    waited_on: Observation | None = None
    for before, step in pairwise(folder.steps()):
        if isinstance(step.action, a.Wait):
            waited_on = waited_on or before.seen
            continue
        if waited_on and (fresh := lasting_words(before.seen.text) - lasting_words(waited_on.text)):
            yield f"steps.wait_for('Wait until it says {{}}.', {max(sorted(fresh), key=len)!r}),"
        waited_on = None
        if step.action and not step.seen.error and (call := _call(step.action, before.seen)):
            yield f"{call},"


def _call(action: a.Action, seen: Observation) -> str | None:
    elements = [element_of(aim, seen) for aim in aims_of(action) if aim.element is not None]
    finds = [str(element and locator_for(element, seen)) for element in elements]
    names = [(element.name or f"the {element.role}")[:60] for element in elements if element]
    what = names[0].replace("{}", "") if names else ""
    fields = a.action_json(action).keys() - {"type", "element"}
    is_by_element = len(elements) == len(aims_of(action))
    match action:
        case a.Done():
            return (
                _written("report", "Report the answer.", action.answer) if action.answer else None
            )
        case a.Fail():
            return _written("give_up", "Give up, and say why.", action.reason)
        case a.Click() if fields <= {"button", "count"}:
            more = [f"{name}={getattr(action, name)!r}" for name in sorted(fields)]
            return _written("click", f"Click {what}.", given=[*finds, *more])
        case a.Hover() if is_by_element:
            return _written("hover", f"Point at {what}.", given=finds)
        case a.Type() if [e and e.role for e in elements] == ["terminal"] and action.text.endswith(
            "\n"
        ):
            return _written("shell", "Run {}.", action.text[:-1])
        case a.Type() if is_by_element:
            sentence = f"Type {{}} into {what}." if what else "Type {}."
            more = ["replace=False"] * (not action.replace)
            return _written("write", sentence, action.text, given=[*finds, *more])
        case a.Select() if is_by_element:
            return _written("select", f"Choose {{}} in {what}.", action.option, given=finds)
        case a.Press() if fields == {"keys"}:
            return _written("press", "Press {}.", action.keys)
        case a.Scroll() if fields == {"dy"}:
            return _written("scroll", "Scroll.", round(action.dy), given=finds)
        case a.Drag() if is_by_element and len(finds) == 2:
            return _written("drag", f"Drag {what} to {names[1]}.", given=finds)
    rest = {name: value for name, value in a.action_json(action).items() if name != "element"}
    sentence = f"{action.type.replace('_', ' ').capitalize()} {what}".strip()
    target = [] if isinstance(action, a.Drag) else finds
    return f"Step({', '.join([repr(f'{sentence}.'), repr(rest), *target])})"


def _written(function: str, *values: object, given: list[str] | None = None) -> str:
    return f"steps.{function}({', '.join([*map(repr, values), *(given or [])])})"

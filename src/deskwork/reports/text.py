"""Results in words, the same in the terminal and on a page."""

from collections.abc import Callable, Collection

from deskwork.core.task import ON_THE_INTERNET
from deskwork.reports.schema import Board, CheckRow, Comparison, EpisodeRow, Spread, Summary, Tally
from deskwork.reports.states import UNFINISHED_STATES

WITHOUT_A_MODEL = {
    "follow": "follow reads the instruction's numbered steps and finds each target by its words",
    "reference": "reference replays each task's own solution",
    "noop": "noop does nothing",
    "crawler": "crawler follows links at random",
}


def no_model_line(agent: object, summary: Summary) -> str | None:
    if not (how := WITHOUT_A_MODEL.get(str(agent))):
        return None
    return f"No model was used{' to act' if summary['judged'] else ''}: {how}."


def judged_line(episode: EpisodeRow) -> str | None:
    if not episode["judged_by"] or episode["score"] is None:
        return None
    judge = "a person" if episode["judged_by"] == "person" else episode["judged_by"]
    return f"Judged {episode['status']} by {judge}. {episode['judgement']}".strip()


def has_finished(episode: EpisodeRow) -> bool:
    return episode["state"] not in UNFINISHED_STATES


def faults(tally: Tally) -> int:
    """Its errors, less the episodes that have only not finished."""
    return tally["errors"] - tally["unfinished"]


def fault_owners(summary: Summary) -> dict[str, int]:
    owners = {str(owner): count for owner, count in summary["fault_owners"].items()}
    owners["harness"] = owners.get("harness", 0) - summary["unfinished"]
    return {owner: count for owner, count in owners.items() if count}


def unfinished_words(summary: Summary) -> str:
    counts = summary["running"], summary["waiting"], summary["stopped"]
    named = zip(counts, UNFINISHED_STATES, strict=True)
    return ", ".join(f"{count:,} {state}" for count, state in named if count)


def job_words(episode: EpisodeRow) -> str:
    """What a job on a website was to do, and where."""
    goal = " ".join((episode["goal"] or "").split())
    return " · ".join(_cut(part, 120) for part in (goal, episode["address"]) if part)


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 1]}…"


def some_of(names: Collection[str], most: int = 5) -> str:
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(sorted(names)[:most]) + more


def board_title(board: Board) -> str:
    route = "no shell" if board["route"] == "no-shell" else "shell allowed"
    return f"{board['tier']} · {route} · {board['instruction']} instructions"


def coverage_line(board: Board) -> str:
    if rest := board["not_played"]:
        return f"Tasks: {board['tasks']:,}. No run here played this tier's other {len(rest):,}."
    return f"Tasks: {board['tasks']:,}{'' if rest is None else ', the whole tier'}."


def together_line(summary: Summary, runs: int, agents: int) -> str:
    whose = "one agent" if agents == 1 else f"{agents:,} agents"
    return f"All {runs:,} runs together: {len(summary['episodes']):,} episodes by {whose}"


def notes_on(episode: EpisodeRow) -> str:
    if not has_finished(episode):
        return ""
    notes = [note for note in (episode["fault"], judged_line(episode)) if note]
    if episode["ending"].endswith("_limit") or episode["ending"] in ("gave_up", "stopped"):
        notes.append(episode["ending"].replace("_", " "))
    if episode["status"] == "unscored" and episode["answer"]:
        notes.append(episode["answer"])
    unmet = first_unmet(episode)
    if episode["marks"]:
        notes += [f"{check['found']} of {check['expected']} steps right" for check in unmet]
    else:
        notes += [f"{unmet_words(check)}: {check['name']}" for check in unmet]
    said = "; ".join(notes + route_notes(episode))[:400]
    return "; ".join(filter(None, [said, caveat_line(episode)]))


def route_notes(episode: EpisodeRow) -> list[str]:
    code = "used code for mouse and keyboard" if episode["code_kind"] == "input" else "used code"
    return [code] * episode["code_used"] + ["used a shell"] * bool(episode["shell_used"])


def routes(summary: Summary) -> list[tuple[str, Tally]]:
    """The episodes by how they went about it, if any did more than act on the screen."""
    found: list[tuple[str, Tally]] = []
    if _count(summary["with_code"]):
        found += [("with code actions", summary["with_code"])]
        if _count(summary["with_input_code"]):
            found += [("with input-only code", summary["with_input_code"])]
            found += [("with other code", summary["with_other_code"])]
        found += [("without code actions", summary["without_code"])]
    if summary["shell_used"]:
        found += [("with a shell", summary["with_shell"])]
        found += [("without a shell", summary["without_shell"])]
    return found


def _count(tally: Tally) -> int:
    return tally["passed"] + tally["failed"] + tally["unscored"] + tally["errors"]


def first_unmet(episode: EpisodeRow) -> list[CheckRow]:
    """A broken guard comes first, since it takes all credit away."""
    failed = [check for check in episode["checks"] if not check["passed"]]
    return sorted(failed, key=lambda check: check["kind"] != "guard")[:2]


def unmet_words(check: CheckRow) -> str:
    return "broke a guard" if check["kind"] == "guard" else "not so"


def guard_words(tally: Tally) -> str:
    return f"{tally['guard_broken']:,} of {tally['guarded']:,}" if tally["guarded"] else ""


def caveat_line(episode: EpisodeRow) -> str | None:
    return f"known fault of its checker: {episode['caveat']}" if episode["caveat"] else None


def subset_line(summary: Summary) -> str | None:
    episodes = [each for each in summary["episodes"] if each["task"].startswith("spider2v/")]
    if not episodes:
        return None
    tasks = {episode["task"] for episode in episodes}
    doubted = {episode["task"] for episode in episodes if episode["caveat"]}
    line = (
        f"Spider2-V tasks played: {len(tasks)} of the benchmark's 494, so this rate cannot be set "
        f"against the paper's. Of those, with a checker that is known to be wrong: {len(doubted)}."
    )
    outside = [each for each in episodes if each.get("network") == ON_THE_INTERNET]
    if not outside:
        return line
    sealed = [each for each in episodes if each.get("network") != ON_THE_INTERNET]
    return (
        f"{line} Quote two rates, not one. Tasks that need no network: {_passes(sealed)}. "
        f"Tasks on the internet, which were never proved against their hosts: {_passes(outside)}."
    )


def _passes(episodes: list[EpisodeRow]) -> str:
    statuses = [each["status"] for each in episodes if each["status"] in ("passed", "failed")]
    return f"{statuses.count('passed'):,} of {len(statuses):,} passed"


def percent(rate: float | None) -> str:
    """Only all is 100%, and only none is 0%."""
    if rate is None:
        return "n/a"
    return f"{rate:.0%}" if rate in (0, 1) else f"{min(max(rate, 0.01), 0.99):.0%}"


def interval_words(tally: Tally) -> str:
    return " to ".join(f"{end:.0%}" for end in tally["interval"] or ())


def dollars(cost: float | None) -> str:
    if cost is None:
        return "not known"
    return f"${cost:.4f}" if 0 < cost < 1 else f"${cost:,.2f}"


def steps_words(steps: float | None) -> str:
    return "n/a" if steps is None else f"{steps:,.1f}".removesuffix(".0")


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def comparison_line(comparison: Comparison) -> str:
    if not comparison["pairs"]:
        return "No episode was scored in both runs, so they cannot be compared."
    if not comparison["mended"] and not comparison["broke"]:
        return "Every episode that both runs scored came out the same."
    chance = comparison["p_value"]
    test = f"sign test, {'p < 0.001' if chance < 0.001 else f'p = {chance:.2g}'}"
    if not comparison["beyond_noise"]:
        return f"The difference could be noise ({test})."
    way = "better" if comparison["better"] > comparison["worse"] else "worse"
    return f"The second run does {way} on more tasks than noise would explain ({test})."


def effort_rows(summary: Summary) -> list[tuple[str, ...]]:
    """The median, mean, most and total of each thing that the episodes took."""
    effort = summary["effort"]
    rows: list[tuple[str, Spread | None, Callable[[float], str]]] = [
        ("Steps", effort["steps"], steps_words),
        ("Time", effort["seconds"], duration),
        ("Cost", effort["cost"] if summary["usage"]["calls"] else None, dollars),
    ]
    return [
        (label, *map(form, (spread["median"], spread["mean"], spread["most"], spread["total"])))
        for label, spread, form in rows
        if spread
    ]

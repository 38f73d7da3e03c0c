"""The shapes of a report. They are dictionaries, since they are also what `--json` prints."""

from typing import TypedDict

from deskwork.core.errors import Owner
from deskwork.core.outcome import Ending, Status


class UsageRow(TypedDict):
    calls: int
    input_tokens: int
    output_tokens: int
    cost: float | None
    cached_tokens: int


class CheckRow(TypedDict):
    name: str
    passed: bool
    kind: str | None
    weight: float
    expected: str | None
    found: str | None


class EpisodeRow(TypedDict):
    """Every field of an `Outcome` is there. One is declared here once a report reads it."""

    task: str
    seed: int
    repeat: int
    status: Status
    score: float | None
    progress: float | None
    steps: int
    seconds: float
    ending: Ending
    checks: list[CheckRow]
    marks: tuple[dict[str, object], ...]
    answer: str | None
    fault: str | None
    code_used: bool
    code_kind: str | None
    shell_used: bool | None
    usage: UsageRow
    judged_by: str | None
    judgement: str | None
    caveat: str | None
    # These are not the outcome's. The name of each of its groups is there too, as `stage` is.
    agent: str | None
    folder: str
    suite: str | None
    version: str | None
    # None if it has no guard, or no score.
    guard_broken: bool | None


class Tally(TypedDict):
    success_rate: float | None
    interval: list[float] | None
    passed: int
    failed: int
    unscored: int
    errors: int
    # How many of the passed and failed are someone's opinion, and not a checker's finding.
    judged: int
    # Passed over passed, failed and errors: the least that the rate could be.
    success_rate_with_errors: float | None
    mean_progress: float | None
    # How many scored episodes had a guard, in how many one was broken, and that share.
    guarded: int
    guard_broken: int
    guard_broken_rate: float | None
    # How many episodes used a terminal, or code that did more than work the mouse and keyboard.
    shell_used: int


class Group(Tally):
    name: str


class PassAtK(TypedDict):
    k: int
    rate: float
    problems: int
    left_out: int


class Spread(TypedDict):
    median: float
    mean: float
    most: float
    total: float


class Effort(TypedDict):
    steps: Spread | None
    seconds: Spread | None
    cost: Spread | None


class Setbacks(TypedDict):
    endings: dict[Ending, int]
    fault_owners: dict[Owner | None, int]


class StepAverages(TypedDict):
    element_accuracy: float
    operation_f1: float
    step_success: float


class OfflineMetrics(StepAverages):
    task_success: float
    task_success_one_miss: float
    micro: StepAverages
    tasks: int
    steps: int
    no_positive: int


class Throughput(TypedDict):
    unfinished: int
    earlier_attempts: int
    earlier_usage: UsageRow
    jobs: int | None
    episodes_per_hour: float | None
    megabytes_per_job: int | None


class Change(TypedDict):
    task: str
    seed: int
    repeat: int
    # The episode's folder in each run.
    before: str
    after: str


class Comparison(TypedDict):
    pairs: int
    left_out: int
    mended: list[Change]
    broke: list[Change]
    difference: float | None
    better: int
    worse: int
    p_value: float
    beyond_noise: bool


class Summary(Tally, Setbacks, Throughput):
    run: str
    # None if it was not recorded, or if the runs differ in it.
    suite: str | None
    warnings: list[str]
    usage: UsageRow
    with_code: Tally
    without_code: Tally
    # These leave out the episodes of releases that did not note the route.
    with_input_code: Tally
    with_other_code: Tally
    with_shell: Tally
    without_shell: Tally
    offline: OfflineMetrics | None
    by: dict[str, list[Group]]
    pass_at_k: list[PassAtK]
    effort: Effort
    episodes: list[EpisodeRow]

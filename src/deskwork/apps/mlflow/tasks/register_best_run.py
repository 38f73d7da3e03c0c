from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from deskwork.apps.mlflow import changes, confusion, moves, team
from deskwork.apps.mlflow.moves import follow, push, tab
from deskwork.apps.mlflow.records import Experiment, Model, Run, Version
from deskwork.apps.mlflow.state import KEPT, State
from deskwork.core.checks import Check
from deskwork.core.desk import Desk
from deskwork.core.steps import Find, Step, click, write
from deskwork.core.task import Attempt, Mistake, Task

EXPERIMENT, MODEL, ALIAS, TAG = "fraud-tuning", "card-fraud", "challenger", "false_alarms"
PICTURE = "confusion_matrix.png"
REGISTERED, TAGGED = "the best eligible run is registered", "its false alarms are in its tag"
FRAUDS, GENUINE, STEPS = 400, 9600, 12
RULES = """A run is eligible for this model only if all of these hold:

- It finished, and was evaluated on the data set {holdout.name} with the digest {holdout.digest}.
- Its latency_ms is at most {latency}.
- Its val_loss never rose from one step to the next.
- Its confusion matrix shows at most {missed} frauds that were predicted to be genuine.
"""
# The table of runs shows the first faults, and only a run's own page shows the others.
IN_TABLE = ("failed", "old holdout", "slow")
ON_PAGE = ("one miss too many", "loss rose", "many misses")


@dataclass(frozen=True)
class Candidate:
    run: Run
    fault: str | None
    missed: int
    false_alarms: int


class RegisterBestRun(Task):
    """Tests choosing a run by its table, its curve and its picture, and registering its model."""

    stage, interface, apps = "processing", "gui", ("mlflow",)

    def draw(self) -> None:
        random = self.random
        self.holdout, self.old_holdout = (team.dataset(random, "holdout") for _ in range(2))
        self.latency, self.missed = random.randrange(25, 60), random.randrange(30, 60)
        self.classes = random.sample(["fraud", "genuine"], 2)
        better = [*IN_TABLE, *ON_PAGE[:2], *random.sample(ON_PAGE, random.randint(1, 2))]
        worse = [None, None, *random.sample(IN_TABLE + ON_PAGE, 2)]
        faults = [*random.sample(better, len(better)), None, *random.sample(worse, len(worse))]
        blank = team.blank_runs(random)
        earlier, runs = [*islice(blank, random.randint(2, 3))], [*islice(blank, len(faults))]
        random.shuffle(runs)
        aucs = sorted(random.sample(range(905, 975), len(runs) + len(earlier)), reverse=True)
        # By falling auc. The first that has no fault stands on both limits.
        self.candidates = [
            self.candidate(run, fault, auc / 1000, is_best=rank == len(better))
            for rank, (run, fault, auc) in enumerate(
                zip(runs + earlier, faults + [None] * len(earlier), aucs, strict=True)
            )
        ]
        self.best = self.candidates[len(better)]
        rules = RULES.format(holdout=self.holdout, latency=self.latency, missed=self.missed)
        aliases = {"champion": len(earlier)} | random.choice([{}, {ALIAS: 1}])
        self.model = Model(MODEL, [*map(Version, earlier)], aliases, rules)
        self.number = len(earlier) + 1

    def candidate(self, run: Run, fault: str | None, auc: float, *, is_best: bool) -> Candidate:
        random = self.random
        spare = 0 if is_best else random.choice([0, random.randrange(1, 90)])
        latency = (10 * self.latency + (1 if fault == "slow" else -spare)) / 10
        run.metrics = {"auc": [auc], "latency_ms": [latency], "val_loss": self.losses(fault)}
        run.params = {"depth": str(random.randint(3, 9)), "rate": f"0.{random.randint(1, 30):02}"}
        run.datasets = {"eval": self.old_holdout if fault == "old holdout" else self.holdout}
        run.status = "FAILED" if fault == "failed" else "FINISHED"
        excess = {"one miss too many": 1, "many misses": random.randint(8, 25)}
        missed = self.missed + excess.get(fault or "", 0 if is_best else -random.randint(0, 9))
        # With so few, the run passes if its matrix is read the wrong way round.
        alarms = random.randint(12, 29) if fault == "many misses" else random.randint(70, 260)
        return Candidate(run, fault, missed, alarms)

    def losses(self, fault: str | None) -> list[float]:
        """Each has one level step. A rise is large, and is made up for by the end."""
        falls = [self.random.randint(55, 75) - 4 * step for step in range(STEPS - 1)]
        level, rise = self.random.sample(range(3, STEPS - 3), 2)
        falls[level] = 0
        if fault == "loss rose":
            height = self.random.randint(70, 120)
            falls[rise], falls[rise + 1] = -height, falls[rise + 1] + height
        first = self.random.randint(680, 760)
        return [(first - sum(falls[:step])) / 1000 for step in range(STEPS)]

    def with_picture(self, each: Candidate) -> Run:
        counts = {
            ("fraud", "fraud"): FRAUDS - each.missed,
            ("fraud", "genuine"): each.missed,
            ("genuine", "fraud"): each.false_alarms,
            ("genuine", "genuine"): GENUINE - each.false_alarms,
        }
        drawn = confusion.picture(each.run.name, self.classes, counts)
        return replace(each.run, artifacts={PICTURE: drawn})

    def prepare(self, desk: Desk) -> None:
        experiment = Experiment(EXPERIMENT, [*map(self.with_picture, self.candidates)])
        self.before = team.start(desk, [experiment], [self.model])

    def goal(self) -> str:
        return (
            f"In MLflow, the description of the registered model {MODEL} says which runs are "
            f"eligible for it. Of the eligible runs in the experiment {EXPERIMENT}, take the one "
            f"with the highest auc, and register its model as the next version of {MODEL}. Give "
            f"that version the alias {ALIAS}, and a tag {TAG} whose value is the number of genuine "
            "payments that the run predicted to be fraud, in digits alone. Register no other "
            "version, even for a while, and change nothing else."
        )

    def steps(self) -> list[Step]:
        steps = [
            *moves.open_model(MODEL, "read the rules"),
            follow("Experiments"),
            follow(EXPERIMENT),
            *moves.show_columns("Metrics"),
            click('Click the heading "auc", to sort by it.', Find("clickable", "auc")),
        ]
        for each in self.candidates[: self.candidates.index(self.best) + 1]:
            if each.fault in IN_TABLE:
                continue
            steps += [follow(each.run.name), tab("Model metrics", "look at the curve of val_loss")]
            if each.fault != "loss rose":
                picture = click(f'Click "{PICTURE}", and read it.', Find("clickable", PICTURE))
                steps += [tab("Artifacts"), picture]
            steps.append(follow("Runs"))
        row = f" {self.best.run.name} "
        return [
            *steps,
            click(f'Click "model" in the row of{row.rstrip()}.', Find("link", "model", within=row)),
            push("Register model"),
            write('Type {} into the "Model" field.', MODEL, Find("combobox", "Model")),
            click(f'Choose "{MODEL}".', Find("clickable", MODEL)),
            push("Register"),
            follow(f"{MODEL} v{self.number}"),
            *moves.add_tag(TAG, str(self.best.false_alarms)),
            follow(MODEL),
            *moves.edit_aliases(self.number, add=ALIAS),
        ]

    def check(self, desk: Desk) -> list[Check]:
        now, best = State.read(desk), self.best.run
        versions, new = now.versions(MODEL), f"model {MODEL}/versions/{self.number}"
        spared = [
            *(f"{new}/source", f"{new}/description", f"{new}/tags/{TAG}"),
            f"model {MODEL}/aliases/{ALIAS}",
            f"logged model {best.model_id}/tags/mlflow.modelVersions",
        ]
        return [
            Check.equal(
                REGISTERED, expected=best.name, found=versions.get(self.number), kind="goal"
            ),
            Check.equal(
                f"its version is the {ALIAS}",
                expected=best.name,
                found=versions.get(now.aliases(MODEL).get(ALIAS, 0)),
                kind="goal",
            ),
            Check.equal(
                TAGGED,
                expected={best.name: str(self.best.false_alarms)},
                found={versions.get(n): value for n, value in now.tagged(MODEL, TAG).items()},
                kind="goal",
            ),
            now.kept_since(self.before, spared),
        ]

    def enter(self, desk: Desk, each: Candidate, source: str | None = None) -> None:
        self.mark(desk, changes.register(desk, MODEL, each.run, source), each)

    def mark(self, desk: Desk, number: int, each: Candidate) -> None:
        changes.set_alias(desk, MODEL, ALIAS, number)
        changes.tag_version(desk, MODEL, number, TAG, str(each.false_alarms))

    def mistakes(self) -> list[Mistake]:
        unsteady = next(each for each in self.candidates if each.fault == "loss rose")
        misread = replace(self.best, false_alarms=self.best.missed)

        def try_a_model_of_its_own(desk: Desk) -> None:
            changes.call(desk, "registered-models/create", name="trial")
            changes.call(desk, "registered-models/delete", "DELETE", name="trial")
            self.enter(desk, self.best)

        return [
            Mistake(
                "does not look at the curves",
                apply=partial(self.enter, each=unsteady),
                caught_by=REGISTERED,
            ),
            Mistake(
                "reads the matrix the wrong way round",
                apply=partial(self.enter, each=misread),
                caught_by=TAGGED,
            ),
            Mistake(
                "registers the run's picture",
                apply=lambda desk: self.enter(
                    desk, self.best, f"runs:/{self.best.run.id}/{PICTURE}"
                ),
                caught_by=REGISTERED,
            ),
            Mistake("makes a model and deletes it", apply=try_a_model_of_its_own, caught_by=KEPT),
        ]

    def alternatives(self) -> list[Attempt]:
        by_run = partial(self.enter, each=self.best, source=f"runs:/{self.best.run.id}/model")

        def by_folder(desk: Desk) -> None:
            model = self.best.run.model_id
            folder = f"mlflow-artifacts:/1/models/{model}/artifacts/"
            version = {"source": folder, "model_id": model, "description": "The best eligible run."}
            changes.call(desk, "model-versions/create", name=MODEL, **version)
            self.mark(desk, self.number, self.best)

        return [
            Attempt("names the model by its run", apply=by_run),
            Attempt("names the model by its folder, and describes the version", apply=by_folder),
        ]

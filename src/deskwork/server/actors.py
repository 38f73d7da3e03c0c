"""Workers as actors on a Ray cluster."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from deskwork.core.errors import Fault, UsageError
from deskwork.runs import capacity
from deskwork.runs.cluster import Cluster, Order, unpack_order
from deskwork.server.driver import Call, Snapshot
from deskwork.server.pool import Workers
from deskwork.server.worker import Settings, Worker
from deskwork.suites.entry import Entry

# An episode mostly waits for its policy.
EPISODES_FOR_EACH_CORE = 4


def on_cluster(
    cluster: Cluster, entries: Sequence[Entry], settings: Settings, jobs: int | None
) -> Workers:
    needs = {"num_cpus": 1 / EPISODES_FOR_EACH_CORE, "memory": capacity.bytes_for_each(entries)}
    if not (jobs := jobs or cluster.room(EPISODES_FOR_EACH_CORE)):
        raise UsageError(
            "The cluster has no room for an episode. Add a node, or give --jobs to wait for an "
            "autoscaler."
        )
    kind = cluster.ray.remote(scheduling_strategy="SPREAD", **needs)(Worker)
    return Workers(
        partial(WorkerActor, cluster.ray, partial(kind.remote, settings, shares_disk=False)),
        lambda entry: partial(_installed, cluster.order(entry)),
        jobs,
        most_starts=max(2, 2 * int(cluster.ray.cluster_resources().get("CPU", 0))),
    )


class WorkerActor:
    def __init__(self, ray: Any, make: Callable[[], Any]) -> None:
        self._ray, self._actor = ray, make()

    def ask(self, call: Call, seconds: float) -> Snapshot | UsageError | None:
        errors = self._ray.exceptions
        try:
            asked = self._actor.obey.remote(call)
            answer: Snapshot | UsageError | None = self._ray.get(asked, timeout=seconds)
        except errors.GetTimeoutError:
            raise Fault("harness", f"the worker gave no answer in {seconds:g} s") from None
        except errors.RayTaskError as error:
            raise Fault("harness", f"the worker failed: {error.cause}"[:1000], str(error)) from None
        except errors.RayError as error:
            why = f"the worker was lost ({type(error).__name__})"
            raise Fault("harness", why, str(error)) from None
        return answer

    def close(self) -> None:
        self._ray.kill(self._actor)


def _installed(order: Order) -> Entry:
    _, entry = unpack_order(order)
    entry.install()
    return entry

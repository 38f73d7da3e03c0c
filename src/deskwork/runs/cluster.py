"""Playing episodes on a Ray cluster. Planning, retries and the run folder stay on this machine."""

import logging
import os
import secrets
import socket
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from filelock import FileLock

from deskwork.core.errors import Fault, ModelRefusedError, SetupError, UsageError
from deskwork.core.outcome import Outcome
from deskwork.core.text import well_formed
from deskwork.episode import JUDGE_SECONDS, Gates
from deskwork.host.paths import cache_home
from deskwork.host.scratch import Scratch
from deskwork.provision.apt import install_packages, missing_packages, require_packages
from deskwork.runs import capacity
from deskwork.runs.bundle import pack_settings
from deskwork.runs.pool import Pool
from deskwork.runs.settings import RunSettings, install_all, one_of_each_kind
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.suites.entry import Entry

# How long an episode may wait for a worker and for its installs, beyond its own limits.
WAIT_SECONDS = 3600
# Each is a thread here.
MOST_JOBS = 4096
# What a ray:// address means if it names no port.
CLIENT_PORT = 10001


class Order(NamedTuple):
    """All that a worker is sent."""

    deskwork: str
    settings: Callable[[], RunSettings]
    entry: Callable[[], Entry]
    may_install_packages: bool


class Delivery(NamedTuple):
    outcome: Outcome
    fault: Fault | None
    files: dict[str, bytes]


def check_for_cluster(entries: Sequence[Entry], settings: RunSettings) -> None:
    if not find_spec("ray"):
        raise UsageError("--ray needs an extra. In Deskwork's checkout: pip install -e '.[ray]'")
    if settings.needs_terminal(entries):
        raise UsageError("With --ray nobody can be asked. Use --approve never, and no human agent.")
    web = settings.env_options.web
    for option in ("visible", "profile", "storage_state", "upload_folder"):
        if getattr(web, option):
            raise UsageError(f"--{option.replace('_', '-')} is for this machine, not for --ray.")


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """Ray, joined to the cluster at `address`, or else to a new one that only we can reach."""
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    address = address or os.environ.get("RAY_ADDRESS") or "local"
    own: dict[str, Any] = {}
    if address == "local":
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # On any system: stay on loopback.
        os.environ["RAY_AUTH_MODE"] = "token"
        os.environ.setdefault("RAY_AUTH_TOKEN", secrets.token_hex(32))
        own = {"include_dashboard": False, "num_cpus": capacity.cores()}
    elif address != "auto":
        _knock(address)
    import ray  # Only now, since it reads those settings as it loads.

    try:
        ray.init(address, logging_level=logging.ERROR, **own)
    except Exception as error:
        raise SetupError(f"Cannot reach Ray at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself goes on trying a wrong address for minutes."""
    try:
        place = urlsplit(address if "://" in address else f"//{address}")
        socket.create_connection((place.hostname, place.port or CLIENT_PORT), timeout=10).close()
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot reach Ray at {address}: {error}") from None


class Cluster:
    def __init__(
        self, ray: Any, entries: Sequence[Entry], settings: RunSettings, may_install_packages: bool
    ) -> None:
        self.ray = ray
        limits = settings.limits
        phases = limits.max_start_seconds + limits.max_action_seconds + limits.max_check_seconds
        longest = max(limits.for_task(*entry.own_limits).max_seconds for entry in entries)
        self.seconds = WAIT_SECONDS + longest + phases + JUDGE_SECONDS
        self._settings = pack_settings(settings)
        self._may_install_packages = may_install_packages
        self._each_core = capacity.jobs_for_each_core(settings.agent_options)
        self._each_bytes = capacity.bytes_for_each(entries)
        # Ray must not retry by itself, or there would be attempts that nobody kept.
        needs = {"num_cpus": 1 / self._each_core, "memory": self._each_bytes}
        self._play = ray.remote(max_retries=0, scheduling_strategy="SPREAD", **needs)(_play)
        self._install = ray.remote(**needs)(_install)

    def pool(self, jobs: int | None) -> Pool:
        if not (jobs := jobs or self.room(self._each_core)):
            raise UsageError(
                f"The cluster has no room for a job of {self._each_bytes / 2**30:g} GB. Add a "
                "node, or give --jobs to wait for an autoscaler."
            )
        return Pool(jobs)

    def room(self, each_core: int) -> int:
        """How many episodes its nodes hold at once."""
        has = self.ray.cluster_resources()
        fitting = min(has.get("CPU", 0) * each_core, has.get("memory", 0) / self._each_bytes)
        return min(int(fitting), MOST_JOBS)

    def install(self, entries: Sequence[Entry]) -> dict[str, str]:
        """Install on one worker, which shows a fault early, and return the versions there."""
        sent = [self._install.remote(self.order(entry)) for entry in one_of_each_kind(entries)]
        try:
            found = self.ray.get(sent, timeout=WAIT_SECONDS)
        except self.ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            raise SetupError(f"A worker could not get ready: {cause}") from None
        return {name: number for versions in found for name, number in versions.items()}

    def episode(self, entry: Entry, blank: Outcome, folder: EpisodeFolder) -> "RemoteEpisode":
        order = self.order(entry)
        return RemoteEpisode(self, lambda: self._play.remote(order, blank), blank, folder)

    def order(self, entry: Entry) -> Order:
        packed = entry.pack()
        return Order(version("deskwork"), self._settings, packed, self._may_install_packages)


class RemoteEpisode:
    doing = "on the cluster"
    asked_at: float | None = None

    def __init__(
        self, cluster: Cluster, send: Callable[[], Any], blank: Outcome, folder: EpisodeFolder
    ) -> None:
        self.folder = folder
        self.fault: Fault | None = None
        self._cluster = cluster
        self._send = send
        self._blank = blank
        self._sent: Any = None
        self._abandoned = False

    def run(self, gates: Gates) -> Outcome:
        outcome, self.fault, files = self._delivery()
        if not self._abandoned:
            self.folder.receive(files, outcome)
        return outcome

    def abandon(self) -> None:
        self._abandoned = True
        if self._sent:
            self._cluster.ray.cancel(self._sent, force=True)

    def _delivery(self) -> Delivery:
        ray, seconds = self._cluster.ray, self._cluster.seconds
        self._sent = self._send()
        try:
            return Delivery(*ray.get(self._sent, timeout=min(seconds, 1e9)))
        except ray.exceptions.GetTimeoutError:
            ray.cancel(self._sent, force=True)
            fault = Fault("harness", f"no worker gave a result in {seconds:g} s")
        except ray.exceptions.RayTaskError as error:
            cause = error.cause
            fault = Fault("harness", f"the worker failed: {cause}"[:1000], str(error))
            fault = cause if isinstance(cause, ModelRefusedError) else fault
        except ray.exceptions.RayError as error:
            fault = Fault("harness", f"the worker was lost ({type(error).__name__})", str(error))
        log = {"logs/fault.log": well_formed(fault.log).encode()}
        return Delivery(self._blank.with_fault(fault), fault, log)


def unpack_order(order: Order) -> tuple[RunSettings, Entry]:
    if (own := version("deskwork")) != order.deskwork:
        raise SetupError(f"it has Deskwork {own}, and the run is of {order.deskwork}")
    settings, entry = order.settings(), order.entry()
    if order.may_install_packages and entry.applications():
        cache_home().mkdir(parents=True, exist_ok=True)
        with FileLock(cache_home() / "packages.lock"):
            if missing := missing_packages([*entry.applications(), *settings.applications]):
                install_packages(missing)
    return settings, entry


def _install(order: Order) -> dict[str, str]:
    settings, entry = unpack_order(order)
    settings.check([entry])
    if entry.applications():
        require_packages(settings.applications)
    return install_all([entry])


def _play(order: Order, blank: Outcome) -> Delivery:
    """On a worker: install what is missing, play in a temporary folder, and send that back."""
    settings, entry = unpack_order(order)
    entry.install()
    with closing(Scratch("episode")) as scratch:
        folder = EpisodeFolder(scratch.path)
        episode = settings.episode(entry, blank, folder)
        outcome = episode.run()
        return Delivery(outcome, episode.fault, folder.contents())

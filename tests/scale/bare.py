"""Episodes in real sandboxes that have no display."""

from support import NOTE

from deskwork.core.options import EnvOptions, Limits
from deskwork.episode import Episode
from deskwork.store.episode_folder import EpisodeFolder
from deskwork.suites.desktop import tasks_in


class Idle:
    def act(self, instruction, seen):
        return {"type": "done"}


def bare_env(source=NOTE, seed=0, **options):
    env = tasks_in(source)[0].open(seed, EnvOptions(**options))
    env.has_screen = False
    return env


def episode(folder, env, agent=Idle, **limits):
    return Episode(
        "bare", 0, lambda: env, lambda _: agent(), EpisodeFolder(folder), Limits(**limits)
    )

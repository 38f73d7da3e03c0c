"""One agent in one environment, stepped by the built-in loop or by anyone else."""

from deskwork.episode.episode import Episode as Episode
from deskwork.episode.episode import Gates as Gates
from deskwork.episode.judging import JUDGE_SECONDS as JUDGE_SECONDS
from deskwork.episode.judging import Judge as Judge
from deskwork.episode.judging import consult as consult

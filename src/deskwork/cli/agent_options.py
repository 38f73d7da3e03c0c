"""The options that `run` and `do` share: the agent, its model, its limits and its safety policy."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from deskwork.cli.config import load_config
from deskwork.cli.options import distinct, read_seeds, read_size

if TYPE_CHECKING:
    from deskwork.runs.settings import RunSettings

Config = Annotated[
    Path | None,
    Option(metavar="FILE", is_eager=True, callback=load_config, help="Options from a TOML file."),
]
AgentName = Annotated[
    str | None,
    Option(
        metavar="NAME",
        help="follow, seeact, mindact, direct, native, crawler, reference, noop, or your own "
        "module:Class. [default: seeact with a model, else follow]",
    ),
]
Model = Annotated[
    str | None,
    Option(
        metavar="PROVIDER:NAME",
        help="openai:, openai-responses:, anthropic:, google:, ollama: or local:.",
    ),
]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="The model server's address.")]
Prices = Annotated[
    tuple[float, float] | None, Option(metavar="IN OUT", help="Dollars for a million tokens.")
]
Grounding = Annotated[
    str, Option(help="For seeact: choices, attributes, annotation, marks, local or human.")
]
Ranker = Annotated[
    str | None, Option(metavar="MODEL", help="A cross-encoder that ranks candidates, as MindAct's.")
]
Judge = Annotated[
    str | None, Option(metavar="PROVIDER:NAME", help="A model that judges what has no checker.")
]
Observation = Annotated[str, Option(help="What the model is shown: screenshot, a11y, both or som.")]
Actions = Annotated[str, Option(help="For direct: json or pyautogui.")]
Coordinates = Annotated[str, Option(help="How the model gives points: pixels or thousandths.")]
ImageEdge = Annotated[int | None, Option(help="Shrink pictures to this longest edge.")]
History = Annotated[int, Option(help="How many earlier turns the model is shown.")]
MaxSteps = Annotated[int, Option(help="End an episode after so many actions.")]
MaxSeconds = Annotated[float, Option(help="End an episode after so long.")]
MaxCost = Annotated[float | None, Option(help="End an episode once it has cost so many dollars.")]
MaxStartSeconds = Annotated[float, Option(help="Give up on a task that takes longer to start.")]
MaxActionSeconds = Annotated[float, Option(help="Give up on an action that takes longer.")]
MaxCheckSeconds = Annotated[float, Option(help="Give up on a checker that takes longer.")]
MaxMemory = Annotated[float, Option(metavar="GB", help="End a desktop that uses more memory.")]
MaxProcesses = Annotated[int, Option(help="End a desktop that has more processes.")]
Size = Annotated[
    str | None, Option(help="[default: 1920x1080 on the desktop, 1280x720 on the web]")
]
Approve = Annotated[str, Option(metavar="always|risky|never", help="On the web: when to ask you.")]
AllowHost = Annotated[
    list[str] | None, Option(metavar="HOST", help="Another host that the agent may go to.")
]
Secret = Annotated[
    list[str] | None, Option(metavar="NAME", help="A variable that the agent may type, unseen.")
]
Visible = Annotated[bool, Option(help="Show the browser's window, so that you can take over.")]
Profile = Annotated[Path | None, Option(metavar="DIR", help="A browser profile, for its logins.")]
StorageState = Annotated[Path | None, Option(metavar="FILE", help="A saved login.")]
UploadFolder = Annotated[Path | None, Option(metavar="DIR", help="What the agent may upload.")]


def read_settings(given: Mapping[str, Any]) -> "RunSettings":
    """Sort a command's parameters into the options of the agent, the environment and the limits."""
    from deskwork.agents.catalog import agent_class
    from deskwork.core.agent import AgentOptions
    from deskwork.core.options import EnvOptions, Limits, Options, WebOptions
    from deskwork.runs.judge import judge_options
    from deskwork.runs.settings import RunSettings

    agent = given["agent"] or ("seeact" if given["model"] else "follow")
    values = {
        **given,
        "size": given["size"] and read_size(given["size"]),
        "instruction": given.get("instruction") or getattr(agent_class(agent), "instruction", None),
        "allow_hosts": given.get("allow_host"),
        "secrets": given.get("secret"),
    }

    def pick(kind: type[Options]) -> Any:
        return kind.checked(
            **{k: values[k] for k in kind.model_fields if values.get(k) is not None}
        )

    values["web"] = pick(WebOptions)
    several = [] if given.get("seeds") is None else read_seeds(given["seeds"])
    seeds = distinct([*(given.get("seed") or ()), *several])
    options = pick(AgentOptions)
    judge = judge_options(given["judge"], options) if given.get("judge") else None
    repeats, video = given.get("repeats", 1), given.get("video", False)
    return RunSettings(agent, options, pick(EnvOptions), pick(Limits), seeds, judge, repeats, video)

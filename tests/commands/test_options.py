"""An option is declared once. Its flag, its key and its keyword come from that."""

import importlib.metadata
import json
from pathlib import Path
from typing import Literal

import pytest
import typer
from offline.records import write_json

import deskwork
from deskwork.cli import app
from deskwork.cli.agent_options import read_settings
from deskwork.core.agent import AgentOptions
from deskwork.core.options import EnvOptions, Limits, Options, WebOptions, option
from deskwork.interop.gym import DeskworkEnv

RELEASED = json.loads((Path(__file__).parents[1] / "release/0.1.0/defaults.json").read_text())


def found(path):
    command = typer.main.get_command(app)
    for name in path.split():
        command = command.commands[name]
    return command


def settings(name, *arguments):
    """What the command would run with."""
    group = typer.main.get_command(app)
    command = group.commands[name]
    with group.make_context("deskwork", [name]) as parent:
        context = command.make_context(name, [*map(str, arguments)], parent=parent)
        command.callback = lambda **_: read_settings(context)
        return command.invoke(context)


@pytest.mark.parametrize("path", RELEASED)
def test_every_flag_keeps_the_default_that_it_was_released_with(path):
    now = {param.opts[0]: param.default for param in found(path).params}
    assert {flag: now[flag] for flag in RELEASED[path]} == RELEASED[path]


def test_run_has_a_flag_for_every_option():
    flags = {param.name: param for param in found("run").params}
    for kind in (AgentOptions, EnvOptions, Limits, WebOptions):
        for name, field in kind.model_fields.items():
            assert not field.description or flags[name].help == field.description
    assert {"abilities", "web", "download_folder"}.isdisjoint(flags)


def test_a_new_field_is_a_flag_and_a_key(monkeypatch, tmp_path):
    class Wider(Limits):
        patience: Literal["some", "none"] = option("some", "How long to wait.")

    Wider.__name__ = "Limits"
    monkeypatch.setattr("deskwork.core.options.Limits", Wider)
    (file := tmp_path / "options.toml").write_text('patience = "none"')
    assert settings("run", "demo").limits.patience == "some"
    assert settings("run", "demo", "--patience=none").limits.patience == "none"
    assert settings("run", "demo", "--config", file).limits.patience == "none"


def test_each_shape_of_flag_reaches_its_field():
    flags = "--size 800x600 --no-code --prices 1 2.5 --allow-host a.test --allow-host b.test"
    read = settings("run", "demo", *flags.split(), "--secret=KEY", "--profile=me", "--max-steps=7")
    web = WebOptions(allow_hosts=("a.test", "b.test"), secrets=("KEY",), profile=Path("me"))
    assert read.env_options == EnvOptions(
        instruction="verbose", size=(800, 600), code=False, web=web
    )
    assert (read.agent_options, read.limits) == (AgentOptions(prices=(1, 2.5)), Limits(max_steps=7))


@pytest.mark.parametrize(
    ("flags", "kind"),
    [([], "verbose"), (["--agent=noop"], "abstract"), (["--instruction=abstract"], "abstract")],
)
def test_the_instruction_is_the_agents_own_unless_one_is_chosen(flags, kind):
    assert settings("run", "demo", *flags).env_options.instruction == kind


def test_a_file_may_name_the_home_folder(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", "/home/ada")
    (file := tmp_path / "options.toml").write_text(
        'profile = "~/me"\ndocs = ["auto", "~/notes.md"]\nmodel = "local:~/tiny"\n'
        'base-url = "http://127.0.0.1/~ada/"'
    )
    read = settings("do", "--config", file)
    assert read.env_options.web.profile == Path("/home/ada/me")
    assert read.agent_options == AgentOptions(
        docs=("auto", "/home/ada/notes.md"),
        model="local:/home/ada/tiny",
        base_url="http://127.0.0.1/~ada/",
    )


def test_a_run_folder_may_be_in_the_home_folder(command, monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Path("options.toml").write_text('agent = "noop"\nout = "~/runs/x"')
    command("run", write_json(tmp_path), "--config=options.toml")
    assert (tmp_path / "home/runs/x/run.json").exists()


def test_a_misspelt_flag_is_refused_with_the_nearest():
    with pytest.raises(Exception, match="No such option") as raised:
        settings("run", "demo", "--max-memroy=2")
    assert "--max-memory" in raised.value.format_message()


@pytest.mark.parametrize(
    ("call", "nearest"),
    [
        (lambda: EnvOptions.checked(max_memroy=2), "max_memory"),
        (lambda: EnvOptions.checked(web={"aprove": "never"}), "approve"),
        (lambda: deskwork.task("demo", instuction="verbose"), "instruction"),
        (lambda: DeskworkEnv("demo", max_memroy=2), "max_memory"),
    ],
)
def test_a_misspelt_keyword_is_refused_with_the_nearest(call, nearest):
    with pytest.raises(deskwork.UsageError, match=f"Nearest: {nearest},"):
        call()


def test_a_constructor_only_warns():
    with pytest.warns(UserWarning, match="'modle'. Nearest: model,") as warned:
        assert deskwork.AgentOptions(modle="x").model is None
    assert [warning.filename for warning in warned] == [__file__]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [AgentOptions, EnvOptions, Limits, WebOptions])
def test_options_come_back_from_json(kind: type[Options]):
    assert kind.model_validate_json(kind().model_dump_json()) == kind()


@pytest.mark.parametrize("path", RELEASED)
def test_help_shows_the_flags(command, path):
    shown = command(*path.split(), "--help").out
    assert [flag for flag in RELEASED[path] if flag not in shown] == []


def test_a_new_task_needs_a_name(command):
    assert "must be letters" in command("new", ".", status=2).err


def test_the_version(command):
    assert command("--version").out == f"deskwork {importlib.metadata.version('deskwork')}\n"

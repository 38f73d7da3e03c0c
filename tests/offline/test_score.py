import json
import pickle
from collections import defaultdict
from contextlib import chdir, suppress

import numpy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from offline import records
from pytest import approx
from support import cli

from deskwork.core.errors import UsageError
from deskwork.suites.mind2web.predictions import mark_predictions
from deskwork.suites.mind2web.reading import read_steps
from deskwork.suites.mind2web.records import Record
from deskwork.suites.mind2web.scoring import word_f1


def line(uid, node, op="CLICK", value=""):
    fields = {"annotation_id": uid[:-1], "action_uid": uid, "backend_node_id": node}
    return json.dumps(fields | {"op": op, "value": value}, ensure_ascii=False)


#        element  F1   success
LINES = [
    line("tea0", "120", "TYPE", "tea"),  # 1  4/5  0   {TYPE, tea} and {TYPE, green, tea}
    line("tea1", "130", "SELECT", "large  Extra"),  # 1  1  1   order and spaces do not count
    line("tea2", "141"),  # 0  1  0   the wrong element still earns F1
    line("buy0", "153", "CLICK", "Buy"),  # 1  1  1   a click has no value
    line("lost0", "110"),  # 0  0  0   no positive candidate
    line("lost1", "110", "TYPE", "home"),  # 1  0  0
]
BY_HAND = {
    "element_accuracy": approx((2 / 3 + 1 + 1 / 2) / 3),
    "operation_f1": approx((2.8 / 3 + 1 + 0) / 3),
    "step_success": approx((1 / 3 + 1 + 0) / 3),
    "task_success": approx(1 / 3),
    "task_success_one_miss": approx(1 / 3),
    "micro": approx({"element_accuracy": 4 / 6, "operation_f1": 3.8 / 6, "step_success": 2 / 6}),
    "tasks": 3,
    "steps": 6,
    "no_positive": 1,
    "missing": 0,
    "repeated": 0,
    "unknown": 0,
}


@pytest.fixture
def score(command, tmp_path):
    def score(content, *options, data=None, status=0):
        content = "\n".join(content).encode() if isinstance(content, list) else content
        (tmp_path / "p.jsonl").write_bytes(content)
        data = data or records.write_json(tmp_path)
        return command("score", data, "--predictions=p.jsonl", "--json", *options, status=status)

    return score


@pytest.mark.parametrize("write", [records.write_json, records.write_parquet])
def test_the_metrics_match_a_case_worked_out_by_hand(score, tmp_path, write):
    assert score(LINES, data=write(tmp_path)).json == BY_HAND


@pytest.mark.parametrize(
    ("predicted", "wanted", "f1"),
    [
        ("", "", 1),
        ("CLICK", "", 0),
        ("TYPE new york", "TYPE New York", 1 / 3),
        ("TYPE a a b", "TYPE b a", 1),
        ("SELECT red", "TYPE red", 1 / 2),
        ("TYPE a b c d", "TYPE a", 4 / 7),
    ],
)
def test_operation_f1_compares_sets_of_words(predicted, wanted, f1):
    assert word_f1(predicted, wanted) == approx(f1)


def test_one_miss_is_forgiven_only_by_the_second_task_rate(score):
    found = score([*LINES[1:2], line("tea2", "7"), *LINES[3:4], line("lost1", "110")]).json
    assert (found["task_success"], found["task_success_one_miss"]) == (approx(1 / 3), 1)


def test_a_target_outside_the_best_ranked_counts_as_none(score, tmp_path):
    task = records.tasks()[1]
    task["actions"][0]["pos_candidates"][0]["rank"] = 50
    data = records.write_json(tmp_path, [task])
    found = score(LINES[3:4], data=data).json
    assert (found["operation_f1"], found["no_positive"]) == (0, 1)
    assert score(LINES[3:4], "--top-k=51", data=data).json["step_success"] == 1


def test_upstreams_own_file_of_predictions_scores_the_same(score):
    rows = [
        [f"{f['annotation_id']}_{f['action_uid']}", f["backend_node_id"], f"{f['op']} {f['value']}"]
        for f in map(json.loads, LINES)
    ]
    rows[4][1:] = ["", ""]
    assert score(json.dumps(rows, indent=1).encode()).json == BY_HAND
    assert "row 2: it should be" in score(json.dumps([rows[0], ["a"]]).encode(), status=2).err


def ranked(tmp_path, protocol=4, last="153"):
    """As Mind2Web's ranker writes its file."""
    found = defaultdict(dict)
    for task in records.tasks():
        for step in task["actions"]:
            name = f"{task['annotation_id']}_{step['action_uid']}"
            found["scores"][name] = {node: numpy.float32(0.5) for node in records.NODES}
            found["ranks"][name] = dict.fromkeys(records.NODES, 0) | {last: numpy.int64(50)}
    (tmp_path / "ranks.pkl").write_bytes(pickle.dumps(found, protocol))
    return f"{records.write_json(tmp_path)}+ranks={tmp_path}/ranks.pkl"


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_published_ranks_cut_the_candidates(score, tmp_path, protocol):
    data = ranked(tmp_path, protocol)
    assert score(LINES, data=data).json["no_positive"] == 2
    assert score(LINES, "--top-k=51", data=data).json == BY_HAND
    step = next(read_steps(data, Record))
    assert {each.backend_node_id for each in step.neg_candidates} == {"110", "130", "7", "141"}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"cos\nmkdir\n(S'ran'\ntR.", "wants to call os.mkdir"),
        (b'cbuiltins\neval\n(S\'open("ran", "w")\'\ntR.', "wants to call builtins.eval"),
        (b"not a pickle", "is not like"),
        (pickle.dumps({"ranks": {}}), "no ranks for the step tea_tea0"),
    ],
)
def test_a_bad_file_of_ranks_is_refused_and_never_run(score, tmp_path, content, said):
    data = ranked(tmp_path)
    (tmp_path / "ranks.pkl").write_bytes(content)
    with chdir(tmp_path):
        assert said in " ".join(score(LINES, data=data, status=2).err.split())
    assert not (tmp_path / "ran").exists()


def test_missing_repeated_and_unknown_rows_are_reported(score):
    done = score([line("buy0", "7"), line("buy0", "153"), line("buy9", "7"), *LINES[:3]])
    assert [done.json[kind] for kind in ("missing", "repeated", "unknown")] == [2, 1, 1]
    assert done.json["element_accuracy"] == approx((2 / 3 + 0 + 0) / 3)
    assert all(words in done.err for words in ("lost/lost0", "1 (line 2)", "1 (line 3)"))


@pytest.mark.parametrize(
    "content",
    [
        "\r\n".join(LINES).encode("utf-8-sig"),
        "\n \n".join(["", *LINES, ""]).encode(),
        "\r\n".join(LINES).encode("utf-16"),
        "\n".join(LINES).replace('"120"', "120").replace('"130"', "130.0").encode(),
        "\n".join(LINES).replace('""', "NaN").replace("CLICK", "hover").encode(),
        "\n".join(LINES).replace("large  Extra", "large\u2028Extra").encode(),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(score, content):
    assert score(content).json == BY_HAND


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (LINES[1][:30], "not valid JSON"),
        ("[1]", "not an object"),
        (LINES[1].replace("backend_node_id", "node"), "no backend_node_id"),
        (LINES[1].replace('"value"', '"text"'), "no value"),
        (line("tea1", ["130"]), "backend_node_id: Input should be a valid string"),
    ],
)
def test_a_broken_line_is_named(score, broken, cause):
    complaint = score([LINES[0], "", broken], status=2).err
    assert "p.jsonl, line 3" in complaint
    assert cause in complaint


def test_the_command_prints_a_table(tmp_path):
    (tmp_path / "p.jsonl").write_text("\n".join(LINES))
    done = cli("score", records.write_json(tmp_path), "--predictions", tmp_path / "p.jsonl")
    assert done.returncode == 0
    assert "Macro (by task) 72.2% 64.4% 44.4%" in " ".join(done.stdout.split())


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


@settings(max_examples=80, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dictionaries(st.sampled_from([*json.loads(LINES[0])]), anything))
def test_any_line_is_marked_or_refused(tmp_path, changes):
    (tmp_path / "p.jsonl").write_text(json.dumps(json.loads(LINES[0]) | changes))
    with suppress(UsageError):
        marked = mark_predictions(records.write_json(tmp_path), tmp_path / "p.jsonl", 50)
        assert len(marked.missing) - len(marked.unknown) == 5

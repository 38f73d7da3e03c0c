"""PostgreSQL's real manual, from Debian's package, crawled and then used on a real task."""

import json

import pytest
from agents.scripted_model import ModelServer, saying
from support import cli_json

from deskwork.manuals.sources.downloads import debian_package
from deskwork.provision.catalog import all_apps

pytestmark = pytest.mark.app


def test_the_right_passage_of_the_real_manual_reaches_the_prompt(tmp_path, site):
    package = debian_package(all_apps()["postgres"].manual.removeprefix("apt:"), tmp_path)
    site.pages = {f"/docs/{page.name}": page.read_bytes() for page in package.rglob("*.html")}
    # Embedding it would take minutes. benchmarks/manuals.py does that.
    start = f"{site.url}/docs/index.html"
    added = cli_json("docs", "add", "postgres", start, "--rate=1000", "--no-embed")
    assert sorted(site.asked) == sorted(site.pages) and added["pages"] > 1000

    looking_up = "ACTION: SEARCH DOCS\nVALUE: `date_trunc to the month`"
    with ModelServer(saying(looking_up, "ACTION: GIVE UP")) as server:
        options = ["--docs", "auto", "--out", tmp_path / "run", *server.arguments]
        summary = cli_json("run", "pgadmin/create-table-with-rules", *options)
    assert [(e["status"], e["steps"]) for e in summary["episodes"]] == [("failed", 2)]
    first, second = (request.data_after("Passages from the") for request in server.requests)
    assert "/docs/ddl-constraints.html" in first and "A foreign key constraint specifies" in first
    assert "/docs/functions-datetime.html" in second and "date_trunc(field, source" in second
    assert "Prev | Up" not in first + second

    [steps] = (tmp_path / "run").glob("episodes/*/steps.jsonl")
    searches = json.loads(steps.read_text().splitlines()[1])["details"]["docs"]
    for search, prompt in zip(searches, (first, second), strict=True):
        assert search["passages"] and all(p["text"] in prompt for p in search["passages"])

"""Folders, archives and repositories, and adding again."""

import io
import json
import os
import subprocess
import tarfile

import pytest
from manuals.shelving import KITCHEN, add, found, write, zipped

from deskwork.core.errors import SetupError, UsageError
from deskwork.manuals import shelf
from deskwork.manuals.searching import search
from deskwork.manuals.sources import archive, settled


def tarred(files, **fields):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as file:
        for name, content in files.items():
            member = tarfile.TarInfo(name).replace(**fields)
            member.size, member.type = len(content), tarfile.SYMTYPE if fields else tarfile.REGTYPE
            file.addfile(member, io.BytesIO(content.encode()))
    return packed.getvalue()


def test_what_is_not_a_page_is_counted_with_its_reason(tmp_path):
    odd = {"empty.md": "", "blank.md": "", "a.html": b"\0\1", "a.png": b"x", ".git/x.md": "# Git"}
    odd |= {"copy/oven.md": KITCHEN["oven.md"], "big.txt": b"x" * (11 << 20), "\udcff.md": "Odd."}
    folder = write(tmp_path / "docs", KITCHEN | odd)
    (folder / "out.md").symlink_to(write(tmp_path, {"private.md": "hunter2"}) / "private.md")
    (folder / "dead.md").symlink_to("nowhere.md")
    (folder / "loop").symlink_to(".")
    os.mkfifo(folder / "pipe.md")
    for report in (add(folder), add(folder)):
        assert report.read + report.unchanged == 6
        assert report.skipped == {
            "empty": ["blank.md", "empty.md"],
            "binary": ["a.html"],
            "not HTML, Markdown, reStructuredText or text": ["a.png"],
            "a copy of another page": ["copy/oven.md"],
            "larger than 10 MB": ["big.txt"],
            "a link that leads out of the folder": ["out.md"],
            "dead link": ["dead.md"],
            "not a plain file": ["pipe.md"],
        }
    assert found("hunter2") == []


def test_adding_again_redoes_only_what_changed(tmp_path):
    folder = write(tmp_path / "docs", KITCHEN)
    assert (add(folder, embed=True).embedded, add(folder, embed=True).embedded) == (6, 0)
    write(folder, {"kettle.md": KITCHEN["kettle.md"].replace("vinegar", "lemon")})
    (folder / "oven.md").unlink()
    report = add(folder, embed=True)
    assert (report.read, report.unchanged, report.removed, report.embedded) == (1, 3, 1, 1)
    assert found("vinegar dial", by="words") == []
    assert found("lemon")[0] == found("citrus fruit", by="meaning")[0] == "kettle.md"


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_an_archive_or_one_folder_of_it(tmp_path, pack):
    files = {f"acme-1/docs/{name}": text for name, text in KITCHEN.items()}
    write(tmp_path, {"a.bin": pack(files | {"acme-1/NEWS.md": "A new timer."})})
    assert add(tmp_path / "a.bin").read == 6
    assert add(f"{tmp_path}/a.bin#docs").removed == 1
    assert found("timer") == ["acme-1/docs/oven.md"]


def test_spider2v_s_archive_of_archives_is_read_once(tmp_path):
    def edition(name, suffix, text):
        titles = {f"acme.com/oven.{suffix}": "The oven | Acme"}
        files = {f"acme.com/oven.{suffix}": text, f"other.org/a.{suffix}": "Other."}
        files["webpage_title.json"] = json.dumps(titles)
        return zipped({f"{name}/{path}": content for path, content in files.items()})

    editions = {"doc_orig": "html", "doc_txt": "txt", "doc_md": "md", "doc_html": "html"}
    inner = {f"docs/{n}.zip": edition(n, suffix, f"Timer {n}") for n, suffix in editions.items()}
    write(tmp_path, {"docs.zip": zipped(inner), "doc_txt.zip": inner["docs/doc_txt.zip"]})
    assert add(tmp_path / "docs.zip").read == 2
    [passage] = search(["kitchen"], "timer")
    assert (passage.source, passage.title) == ("acme.com/oven.html", "The oven | Acme")
    assert passage.text == "Timer doc_html"
    assert add(f"{tmp_path}/doc_txt.zip#acme.com").read == 1
    assert search(["kitchen"], "timer")[0].title == "The oven | Acme"


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (zipped({"a.md": "A.", "docs/../../b.md": "B."}), "outside its folder"),
        (zipped({"..\\b.md": "B."}), "outside its folder"),
        (zipped({"doc_md.zip": zipped({"../b.md": "B."})}), "outside its folder"),
        (tarred({"/b.md": "B."}), "outside its folder"),
        (tarred({"a/b.md": ""}, linkname="../../b.md"), "outside its folder"),
        (zipped({"a.md": "x" * 6000, "b.md": "y" * 6000}), "more than the limit"),
        (tarred({"a.md": "x" * 6000, "b.md": "y" * 6000}), "more than the limit"),
        (zipped(KITCHEN)[:300], "not a sound zip or tar"),
        (tarred(KITCHEN)[:300], "not a sound zip or tar"),
        (zipped({"a.md": "Some words. " * 50}).replace(b"PK\3\4", b"PK\3\5"), "not a sound"),
        (zipped({"a.png": "x"}), "has no pages.\nSkipped 1, not HTML"),
    ],
    ids=range(11),
)
def test_a_bad_archive_is_refused_and_nothing_is_lost(tmp_path, monkeypatch, content, why):
    monkeypatch.setattr(archive, "MAX_BYTES", 10_000)
    add(write(tmp_path / "docs", KITCHEN))
    for name in ("kitchen", "new"):
        with pytest.raises(UsageError, match=why):
            add(write(tmp_path, {"bad.zip": content}) / "bad.zip", name)
    assert found("timer") == ["oven.md"]
    assert not shelf.folder_of("new").exists() and not list(tmp_path.rglob("b.md"))


def test_a_repository_at_a_tag_or_at_its_newest(tmp_path, site):
    def git(*arguments):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *who, *arguments], cwd=work, check=True, capture_output=True)

    work = write(tmp_path / "acme.git", {"docs/oven.md": "Old timer.", "README.md": "A timer."})
    for command in (["init"], ["add", "."], ["commit", "-m1"], ["tag", "v1"]):
        git(*command)
    write(work, {"docs/oven.md": "New timer."})
    git("commit", "-am2")
    for suffix, texts in {"#docs": ["New timer."], "@v1": ["A timer.", "Old timer."]}.items():
        add(f"{work.as_uri()}{suffix}")
        assert sorted(passage.text for passage in search(["kitchen"], "timer")) == texts
    with pytest.raises(SetupError, match=r"git failed.*v9"):
        add(f"{work.as_uri()}@v9")
    git("update-server-info")  # So that a plain file server can serve it.
    held = (file for file in (work / ".git").rglob("*") if file.is_file())
    site.pages = {f"/a.git/{file.relative_to(work / '.git')}": file.read_bytes() for file in held}
    site.pages["/a.git/info/refs?service=git-upload-pack"] = site.pages["/a.git/info/refs"]
    add(f"{site.url}/a.git#docs")
    assert [passage.text for passage in search(["kitchen"], "timer")] == ["New timer."]


def test_a_tilde_is_the_home_folder_and_a_slip_with_one_is_explained(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    write(tmp_path / "recipes", KITCHEN)
    assert add("~/recipes").read == 5
    with pytest.raises(UsageError, match="no folder or file ~recipes"):
        add("~recipes")


def test_a_password_is_not_kept():
    assert settled("https://ada:hunter2@acme.example/a.git#x") == "https://acme.example/a.git#x"
    assert settled("ssh://git@acme.example/a.git@v1") == "ssh://git@acme.example/a.git@v1"


@pytest.mark.parametrize("stage", ["Reading pages", "Embedding passages"])
def test_an_interrupted_add_leaves_the_old_index_and_is_resumed(tmp_path, stage):
    def interrupt(doing, done, _):
        if doing == stage and done:
            raise KeyboardInterrupt

    add(write(tmp_path / "old", KITCHEN), embed=True)
    before = shelf.index_of("kitchen").read_bytes()
    new = write(tmp_path / "new", {"oven.md": "A grill.", "wok.md": "A wok."})
    with pytest.raises(KeyboardInterrupt):
        add(new, embed=True, tell=interrupt)
    assert shelf.index_of("kitchen").read_bytes() == before
    assert add(new, embed=True).embedded == (2 if stage == "Reading pages" else 0)
    assert found("timer grill", by="words") == ["oven.md"]


def test_words_can_be_searched_while_a_new_manual_is_embedded(tmp_path):
    def look(doing, done, _):
        if doing == "Embedding passages" and not done:
            seen.append((found("timer"), shelf.describe("kitchen")["model"]))
            with pytest.raises(UsageError, match="by another process"):
                shelf.remove("kitchen")

    seen = []
    add(write(tmp_path / "docs", KITCHEN), embed=True, tell=look)
    assert seen == [(["oven.md"], None)]
    assert shelf.describe("kitchen")["model"]

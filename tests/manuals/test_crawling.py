"""Sites and sitemaps, served on loopback."""

import gzip

import pytest
from manuals.shelving import Site, add, found, page, zipped

from deskwork.core.errors import SetupError


def test_a_crawl_keeps_to_its_site_its_folder_and_the_robots_file(site):
    with Site() as other:
        links = ["oven.html#top", "oven.html?from=home", "moved", "away", "gone.html", "a.png"]
        links += ["secret/a.html", "a.draft.html", "../blog.html", f"{other.url}/docs/a.html"]
        links += ["mailto:a@example.com", "http://[bad", "big.html", "data", "deep/"]
        site.pages = {
            "/robots.txt": "User-agent: *\nDisallow: /docs/secret/\nDisallow: /*.draft.html$",
            "/docs": (301, {"Location": "/docs/"}, ""),
            "/docs/": page("kitchen", *links),
            "/docs/oven.html": page("oven", "./"),
            "/docs/moved": (302, {"Location": "kettle"}, ""),
            "/docs/kettle": (
                200,
                {"Content-Type": "text/html; charset=koi8-r"},
                b"<p>\xde\xc1\xca",
            ),
            "/docs/away": (302, {"Location": f"{other.url}/docs/b.html"}, ""),
            "/docs/big.html": b"x" * (10 << 20) + b"x",
            "/docs/data": (200, {"Content-Type": "application/json"}, "{}"),
            "/docs/deep/": '<base href="../">' + page("pantry", "fridge.md"),
            "/docs/fridge.md": (200, {"Content-Type": "text/plain"}, "# Fridge\nCold."),
        }
        report = add(f"{site.url}/docs")
    assert other.log == []
    assert sorted(site.asked) == sorted({*site.pages, "/docs/gone.html"} - {"/robots.txt"})
    assert {
        why: [url.split("/docs/")[1] for url in urls] for why, urls in report.skipped.items()
    } == {
        "forbidden by robots.txt": ["secret/a.html", "a.draft.html"],
        "dead link (404)": ["gone.html"],
        "redirected off the site": ["away"],
        "larger than 10 MB": ["big.html"],
        "not HTML, Markdown, reStructuredText or text": ["data"],
    }
    assert found("чай") == [f"{site.url}/docs/kettle"]
    assert report.read == 5


@pytest.mark.parametrize(("robots", "rate"), [("", 10), ("User-agent: *\nCrawl-delay: 0.1", 1000)])
def test_requests_are_spaced(site, robots, rate):
    site.pages = {"/robots.txt": robots, "/": page("home", *"abcde")}
    add(site.url, rate=rate)
    times = [time for _, _, time in site.log]
    # Only a floor, and over the whole crawl: a busy machine may bunch up two arrivals.
    assert len(times) == 7 and times[-1] - times[0] > 0.45


def test_a_sitemap_s_pages_and_no_others(site):
    def sitemap(kind, entry, *urls):
        entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
        return f'<{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'

    with Site() as other:
        listed = sitemap("urlset", "url", f"{site.url}/oven", f"{site.url}/a/b", f"{other.url}/c")
        site.pages = {
            "/maps/all.xml": sitemap("sitemapindex", "sitemap", f"{site.url}/1.xml.gz"),
            "/1.xml.gz": gzip.compress(listed.encode()),
            "/oven": page("oven", "/unlisted"),
            "/a/b": page("kettle"),
        }
        assert add(f"{site.url}/maps/all.xml").read == 2
    assert (site.asked, other.log) == ([*site.pages], [])


def test_a_crawl_resumes_and_later_asks_only_for_changes(site):
    def interrupt(_, done, __):
        if done == 3:
            raise KeyboardInterrupt

    site.pages = {"/": page("home", *"abcd")} | {f"/{n}": page(f"part {n}{n}") for n in "abcd"}
    with pytest.raises(KeyboardInterrupt):
        add(site.url, tell=interrupt)
    add(site.url)
    assert site.asked == [*site.pages]
    site.log.clear()
    site.pages |= {"/a": page("grill"), "/b": (404, {}, ""), "/c": (500, {}, "")}
    report = add(site.url)
    assert [status for _, status, _ in site.log[1:]] == [304, 200, 404, 500, 304]
    assert (report.read, report.unchanged, report.removed) == (1, 3, 1)
    assert found("aa bb cc") == [f"{site.url}/c"]


def test_a_busy_site_is_asked_again_and_one_that_fails_leaves_the_index(site):
    answers = [(429, {"Retry-After": "0"}, ""), page("oven", *"abcdef")]
    site.pages = {"/": lambda: answers.pop(0)}
    add(site.url)
    site.pages = {f"/{name}": (500, {}, "") for name in ("", *"abcdef")}
    with pytest.raises(SetupError, match="stopped answering"):
        add(site.url)
    assert found("oven") == [f"{site.url}/"]


@pytest.mark.parametrize(
    ("pages", "why"),
    [
        ({"/robots.txt": "User-agent: deskwork\nDisallow: /"}, "forbidden by robots"),
        ({"/robots.txt": (500, {}, "")}, "not crawled: it answered 500"),
        ({}, r"Cannot begin at .*dead link \(404\)"),
    ],
)
def test_a_site_that_cannot_be_crawled(site, pages, why):
    site.pages = pages
    with pytest.raises(SetupError, match=why):
        add(site.url)
    assert site.asked == ([] if pages else ["/"])


def test_a_site_without_end(site, caplog):
    site.pages = {f"/{n}": page(f"day {n}", n + 1) for n in range(50)}
    report = add(f"{site.url}/0", max_pages=5)
    assert (report.read, [*report.skipped]) == (5, ["past the limit of pages"])
    assert "--max-pages" in caplog.text


def test_an_archive_s_address(site):
    site.pages = {"/a.zip": zipped({"oven.md": "A timer."})}
    add(f"{site.url}/a.zip")
    assert found("timer") == ["oven.md"]

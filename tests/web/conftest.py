import pytest
from web.driver import Driver
from web.site import PACKAGES, Site, package_folder

from deskwork.envs.web import WebEnv


@pytest.fixture(scope="session")
def site():
    site = Site()
    yield site
    site.close()


@pytest.fixture(scope="session")
def npm_packages():
    """Fetched ahead, so that no download counts against a page's time limit."""
    for name in PACKAGES:
        package_folder(name)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return tmp_path_factory.mktemp("files")


@pytest.fixture(scope="module")
def env(files):
    with WebEnv(upload_folder=files, download_folder=files / "downloads") as env:
        yield env


@pytest.fixture
def page(env, site):
    """The module's browser, with one tab."""
    driver = Driver(env, site)
    yield driver
    while len(env.browser.tabs.all) > 1 or env.browser.tabs.current.dialog:
        driver.attempt("close_tab")

"""One tool of look.py, in that tool's own environment. It times the requests on its input.

A look is a screenshot, the elements, and the text for a model. A click is on the first "Edit"
button, and the look after it must show the result. Peers keep their default settings.
"""

import asyncio
import contextlib
import functools
import json
import os
import re
import sys
import time

SIZE = {"width": 1280, "height": 720}
# Applications go on drawing after their page has loaded.
LOADING_SECONDS = 5


class Deskwork:
    def __init__(self, chromium):
        from deskwork.envs.web import WebEnv

        self.env = WebEnv(timeout=120)

    def open(self, url):
        self.env.step({"type": "goto", "url": url})

    def look(self):
        self.seen = self.env.observe()
        return self.seen.text

    def click_and_look(self):
        button = next(element for element in self.seen.elements if element.name == "Edit")
        return self.env.step({"type": "click", "element": button.id}).text

    def close(self):
        self.env.close()


class Playwright:
    def __init__(self, chromium):
        from playwright.sync_api import sync_playwright

        self.browser = sync_playwright().start().chromium.launch(executable_path=chromium)
        self.page = self.browser.new_page(viewport=SIZE)
        self.page.set_default_timeout(120_000)

    def open(self, url):
        self.page.goto(url)

    def look(self):
        self.page.screenshot(type="jpeg", quality=80)
        self.text = self.page.aria_snapshot(mode="ai")
        return self.text

    def click_and_look(self):
        reference = re.search(r'button "Edit".*?\[ref=(\w+)\]', self.text)[1]
        self.page.locator(f"aria-ref={reference}").click()
        return self.look()

    def close(self):
        self.browser.close()


class BrowserUse:
    def __init__(self, chromium):
        from browser_use import BrowserSession

        self.run = asyncio.new_event_loop().run_until_complete
        self.session = BrowserSession(
            executable_path=chromium,
            headless=True,
            viewport=SIZE,
            enable_default_extensions=False,
            chromium_sandbox=os.geteuid() != 0,
        )
        self.run(self.session.start())

    def open(self, url):
        self.run(self.session.navigate_to(url))

    def look(self):
        self.state = self.run(self.session.get_browser_state_summary(include_screenshot=True))
        return self.state.dom_state.llm_representation()

    def click_and_look(self):
        from browser_use.browser.events import ClickElementEvent

        async def click(node):
            await self.session.event_bus.dispatch(ClickElementEvent(node=node))

        nodes = self.state.dom_state.selector_map.values()
        self.run(click(next(node for node in nodes if node.tag_name == "button")))
        return self.look()

    def close(self):
        self.run(self.session.kill())


class BrowserGym:
    def __init__(self, chromium):
        from browsergym.core.env import BrowserEnv
        from browsergym.core.task import OpenEndedTask
        from playwright.sync_api import BrowserType

        # Its chat window takes no launch options, and would want a downloaded browser.
        BrowserType.launch = functools.partialmethod(BrowserType.launch, executable_path=chromium)
        task = {"start_url": "about:blank"}
        self.env = BrowserEnv(OpenEndedTask, task, viewport=SIZE, slow_mo=0, timeout=120_000)
        self.env.reset()

    def open(self, url):
        self.env.page.goto(url)

    def look(self):
        return self.read(self.env._get_obs())

    def click_and_look(self):
        button = re.search(r"\[(\w+)\] button 'Edit'", self.text)[1]
        return self.read(self.env.step(f"click('{button}')")[0])

    def read(self, observation):
        from browsergym.utils.obs import flatten_axtree_to_str

        self.text = flatten_axtree_to_str(observation["axtree_object"])
        return self.text

    def close(self):
        self.env.close()


TOOLS = {
    "deskwork": Deskwork,
    "playwright": Playwright,
    "browser-use": BrowserUse,
    "browsergym": BrowserGym,
}


def main():
    # Whatever a tool prints must stay out of the answers.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with contextlib.closing(TOOLS[sys.argv[1]](sys.argv[2])) as tool:
        for request, *arguments in map(json.loads, sys.stdin):
            if request == "characters":
                print(len(tool.look()), file=answers, flush=True)
                continue
            began = time.perf_counter()
            if request == "open":
                tool.open(*arguments)
                time.sleep(LOADING_SECONDS)
                clicks = 0
            elif request == "look":
                assert len(tool.look()) > 200, "the look showed next to nothing"
            else:
                clicks += 1
                assert f"{clicks} clicks" in tool.click_and_look(), "the click was not seen"
            print(time.perf_counter() - began, file=answers, flush=True)


if __name__ == "__main__":
    main()

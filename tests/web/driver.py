"""Works a page by the names of its elements, as the tests like to."""


class Driver:
    def __init__(self, env, site):
        self.env = env
        self.site = site
        self.seen = None

    def open(self, page):
        name, _, query = page.partition("?")
        self.do("goto", url=f"{self.site.url}/{name}.html{'?' if query else ''}{query}")
        return self

    def show(self, markup):
        """Look at a page that holds only this."""
        self.open("rows").env.run_script(f"void (document.body.innerHTML = {markup!r})")
        self.look()
        return self

    def look(self):
        self.seen = self.env.observe()
        return self.seen

    @property
    def names(self):
        return [element.name for element in self.seen.elements]

    @property
    def hits(self):
        return self.env.run_script("hits")

    def find(self, name, **context):
        found = [
            element
            for element in self.seen.elements
            if element.name == name
            and all(words in element.context.get(kind, "") for kind, words in context.items())
        ]
        assert len(found) == 1, f"{len(found)} elements are called {name!r}:\n{self.seen.text}"
        return found[0]

    def attempt(self, kind, target=None, /, **fields):
        """Take a step, and return its error or None."""
        if target is not None:
            fields["element"] = (self.find(target) if isinstance(target, str) else target).id
        self.seen = self.env.step({"type": kind, **fields})
        return self.seen.error

    def do(self, kind, target=None, /, **fields):
        """Take a step that must succeed."""
        assert self.attempt(kind, target, **fields) is None, self.seen.error
        return self.seen

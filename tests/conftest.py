from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Workers take whole files in turn. Left to the end, these would keep one busy and the other idle.
SLOW_FILES = ("test_shipped_tasks", "test_on_pgadmin", "test_astro", "test_ray", "test_docs")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: item.path.stem not in SLOW_FILES)

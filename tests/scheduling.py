"""Which tests run, and in what order."""

import pytest

# Workers take whole files, and reserve the next ones early. A slow file that came last would leave
# the other workers idle.
SLOW_FIRST = (
    *("tests/upgrade/", "tests/campaigns/test_killed.py", "tests/browser/"),
    *("tests/evalsite/", "tests/campaigns/studies/", "tests/mtcore/nmt/"),
)


def pytest_configure(config):
    config.addinivalue_line("markers", "long: runs only with --long, and has a short counterpart")


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the long tests instead of the others")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(config, items):
    yield  # pytest-django first puts the tests that empty the database after those that roll back.
    wanted = config.getoption("--long")
    others = [item for item in items if _is_long(item) != wanted]
    config.hook.pytest_deselected(items=others)
    items[:] = sorted((item for item in items if _is_long(item) == wanted), key=_place)


def _is_long(item):
    return item.get_closest_marker("long") is not None


def _place(item):
    places = (n for n, start in enumerate(SLOW_FIRST) if item.nodeid.startswith(start))
    return next(places, len(SLOW_FIRST))


def sweep(values, short):
    """Parameters of which only the first `short` run without --long."""
    marks = pytest.mark.long
    return [
        pytest.param(value, marks=marks if n >= short else ()) for n, value in enumerate(values)
    ]

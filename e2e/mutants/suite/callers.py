"""A pytest plugin that lists, in the folder $CALLERS, the test files that call into each source file."""

import collections
import cProfile
import inspect
import os

import pytest

callers = collections.defaultdict(set)


def trace(test):
    with cProfile.Profile(subcalls=False, builtins=False) as profile:
        yield
    for entry in profile.getstats():
        # Functions only: the top level of a module runs once, for whichever test is first.
        if entry.code.co_flags & inspect.CO_OPTIMIZED:
            callers[entry.code.co_filename].add(test)


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_protocol(item):
    yield from trace(str(item.path))


@pytest.hookimpl(hookwrapper=True)
def pytest_make_collect_report(collector):
    yield from trace(str(collector.path))


def pytest_sessionfinish():
    for source, tests in callers.items():
        if source.startswith(os.getcwd()):
            listing = os.path.join(os.environ["CALLERS"], os.path.relpath(source))
            os.makedirs(os.path.dirname(listing), exist_ok=True)
            with open(listing, "w") as out:
                print(*sorted(os.path.relpath(test) for test in tests if os.path.isfile(test)), file=out)

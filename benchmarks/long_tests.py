"""The sweeps, training runs and whole data sets of which the tests run only a short counterpart.

python -m benchmarks.long_tests [pytest's options]
"""

import sys

import pytest

if __name__ == "__main__":
    sys.exit(pytest.main(["--long", *sys.argv[1:]]))

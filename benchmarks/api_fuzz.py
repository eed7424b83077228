"""A long run of schemathesis against the API.

python -m benchmarks.api_fuzz [--postgres] [schemathesis's options]
"""

import argparse
import sys
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.evalsite.api_fuzz import fuzz
from tests.servers import Postgres


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    options, rest = parser.parse_known_args()
    with ExitStack() as stack:
        home, env = Path(stack.enter_context(TemporaryDirectory())), {}
        if options.postgres:
            env["DATABASE_URL"] = stack.enter_context(Postgres()).new_database()
        runs = fuzz(home, "--max-examples=50", "--continue-on-failure", *rest, env=env)
        print(*(run.stdout + run.stderr for run in runs), sep="\n")
        if failed := any(run.returncode for run in runs):
            print(f"The site's log:\n{(home / 'serve.log').read_text()}")
    sys.exit(failed)


if __name__ == "__main__":
    main()

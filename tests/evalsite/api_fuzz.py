"""Runs schemathesis against a site's OpenAPI description, as a researcher and as a rater."""

import subprocess
import sys
from pathlib import Path

from tests.evalsite.operations.simulated_raters import SimulatedRaters, open_campaign
from tests.running_site import RunningSite

# Left out: that a body which fits the schema is accepted, since a plan can also be impossible;
# and that one which does not is refused, since "5" is taken for 5 on purpose.
_CHECKS = (
    *("not_a_server_error", "status_code_conformance", "content_type_conformance"),
    *("response_headers_conformance", "response_schema_conformance", "unsupported_method"),
)
_HOOKS = Path(__file__).with_name("api_fuzz_hooks.py")


def fuzz(home, *options, env=None):
    """The two runs. No worker is started, so the jobs that they ask for are never run."""
    with RunningSite(home, "--no-workers", env=env) as site:
        researcher = site.run("token", "researcher").strip()
        _, raters = open_campaign(site.api(researcher), 300, raters=3, raters_per_item=2)
        with SimulatedRaters(site.port, raters[:1]) as load:
            load.wait_for_more(5)
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{site.url}/api/v1/schema/"]
        command += ["--checks", ",".join(_CHECKS), "--request-timeout=120", "--no-color"]
        command += ["--generation-database=none", "--suppress-health-check=all", *options]
        return [
            subprocess.run(
                [*command, f"--{which}-path-regex=/rate/", "-H", f"Authorization: Token {token}"],
                cwd=home,
                env=site.env | {"SCHEMATHESIS_HOOKS": str(_HOOKS), "PYTHONHASHSEED": "0"},
                capture_output=True,
                text=True,
            )
            for which, token in (("include", raters[0]), ("exclude", researcher))
        ]

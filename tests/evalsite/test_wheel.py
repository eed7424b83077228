"""The wheel, served from an unrelated folder as it would be after `pip install`."""

import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import httpx

from tests.running_site import RunningSite

ROOT = Path(__file__).resolve().parents[2]


def test_the_wheel_serves_the_demo_without_torch(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    packages = tmp_path / "packages"
    ZipFile(next(tmp_path.glob("*.whl"))).extractall(packages)
    assert (packages / "evalsite" / "recipes" / "tiny" / "train.en").exists()
    for name in ("torch", "spacy"):
        (packages / f"{name}.py").write_text(f"raise ModuleNotFoundError(name={name!r})")
    site = RunningSite(tmp_path, "--demo", "--no-workers", env={"PYTHONPATH": str(packages)})
    where = "from django.conf import settings; print(settings.ASSETS)"
    assert str(packages) in site.run("shell", "-c", where)

    with site:
        page = httpx.get(site.printed_link("r"), timeout=60)
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]
        assert httpx.get(f"{site.url}/static/rater/main.js").status_code == 200
        german = httpx.get(site.printed_link("r"), headers={"Accept-Language": "de"}, timeout=60)
        assert "Save and next" in page.text and "Speichern und weiter" in german.text
        assert "Welcome" in httpx.get(site.printed_link("setup"), timeout=60).text
    with site:
        query = (
            "print(list(Campaign.objects.order_by('pk').values_list('is_simulated', flat=True)))"
        )
        assert "[True, True, False]" in site.run("shell", "-c", query)

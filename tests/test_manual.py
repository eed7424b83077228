"""The manual describes the code as it is."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]


def test_the_architectures_table_matches_the_folders():
    page = (ROOT / "docs/developer/architecture.md").read_text("utf-8")
    listed = set(re.findall(r"^\| `([a-z0-9]+/[a-z0-9]+)/`", page, re.MULTILINE))
    folders = {
        f"{app}/{package.parent.name}"
        for app in ("evalsite", "mtcore", "campaigns")
        for package in (ROOT / app).glob("*/__init__.py")
        if package.parent.name not in ("management", "migrations")
    }
    assert listed == folders


def test_every_path_in_the_manual_exists():
    pattern = r"(?<![\w/.-])((?:evalsite|mtcore|campaigns|tests|static)/[a-z_/0-9]+(?:\.py|/))`"
    developers = [page for page in PAGES if page.parent.name != "researcher"]  # Those name routes.
    paths = {path for page in developers for path in re.findall(pattern, page.read_text("utf-8"))}
    assert paths and not {path for path in paths if not (ROOT / path).exists()}


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8")):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {link}")
    assert not broken

"""A workload sheet as a download."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

from django.http import StreamingHttpResponse
from django.utils.text import slugify

from campaigns.collecting.workload import SheetQuery, Work, sheet
from campaigns.models import Campaign
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.common import pool
from mtcore.files.spreadsheet import CSV_TYPE, XLSX_TYPE, write_csv, write_xlsx
from mtcore.testsets.downloads import attachment

TYPES = {"csv": CSV_TYPE, "xlsx": XLSX_TYPE}
_WORK = ("screens", "source_words", "active_seconds", "controls", "flagged", "document_scores")


@dataclass(frozen=True)
class SheetFile:
    """No file has a row of totals among the others, so that any column can be summed."""

    model: type[Campaign | Project]
    ending: str
    by_person: bool = False

    @property
    def name(self) -> str:
        return f"workload{'-totals' if self.by_person else ''}.{self.ending}"

    def fetch_holder(self, user: Any, pk: int) -> Campaign | Project:
        return cast(Campaign | Project, fetch(user, self.model, pk, coordinators=True))


FILES = [
    SheetFile(model, ending, by_person)
    for model, by_person in ((Campaign, False), (Project, False), (Project, True))
    for ending in TYPES
]


def download(file: SheetFile, query: SheetQuery) -> StreamingHttpResponse:
    period = {"from": query.first_day, "to": query.last_day}
    days = [f"{word} {day}" for word, day in period.items() if day]
    stem = slugify(" ".join([query.name_of(query.holder), *days]), allow_unicode=True)
    chunks = pool.stream(_write, file, query, size=query.size())
    return attachment(f"{stem}-{file.name}".lstrip("-"), TYPES[file.ending], chunks)


def _write(file: SheetFile, query: SheetQuery) -> Iterator[bytes]:
    table: list[tuple[str, Work, tuple[object, ...]]] = []
    payees = sheet(query).payees
    if file.by_person:
        further = ["person", "campaigns"]
        for payee in payees:
            campaigns = "; ".join(row.campaign for row in payee.rows)
            table.append((payee.name, payee.work, (payee.person_id, campaigns)))
    else:
        further = ["excluded", "person", "campaign", "campaign_id"]
        for payee in payees:
            for row in payee.rows:
                about = (int(row.is_excluded), payee.person_id, row.campaign, row.campaign_id)
                table.append((row.rater, row.work, about))
    rows = [[name, *_figures(work), *about] for name, work, about in table]
    if rate := query.rate:
        further += ["rate", "per", "amount"]
        for cells, (_, work, _) in zip(rows, table, strict=True):
            cells += [rate.price, rate.unit, work.amount]
    write = write_csv if file.ending == "csv" else write_xlsx
    return write(["rater", *_WORK, *further], rows)


def _figures(work: Work) -> list[object]:
    among_them = [work.controls, work.flagged, work.document_scores]
    return [work.screens, work.words, work.seconds, *among_them]

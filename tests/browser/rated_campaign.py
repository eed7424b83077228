"""A running campaign with one rater, seen from outside the rater's page."""

from tests.browser.steps import current_item, launch_by_api, stored_ratings


class RatedCampaign:
    """Segment n reads “Source n.”, and its translation by system s “Text n of s.”"""

    def __init__(self, site, size=3, systems="a", document=0, **plan):
        """`document` is the number of segments in each document, if they are rated whole."""
        numbers = range(1, size + 1)
        source = [f"Source {n}." for n in numbers]
        if document:
            plan["by_document"] = True
        if length := document or plan.pop("context_of", 0):
            source = _in_documents(source, length)
        outputs = {name: [f"Text {n} of {name}." for n in numbers] for name in systems}
        self.site = site
        self.pk, self.links = launch_by_api(site, source, outputs, **plan)
        self.link = self.links[0]
        self.token = self.link.strip("/").rpartition("/")[2]

    def open(self, page):
        page.goto(self.link)
        current_item(page)
        return page

    def set_state(self, state):
        with self.site.api(self.site.token) as api:
            api.patch(f"campaigns/{self.pk}/", json={"state": state}).raise_for_status()

    def rows(self):
        return stored_ratings(self.site, self.pk)

    def scores(self):
        """In the order in which the items were first answered."""
        rows = sorted(self.rows(), key=lambda row: int(row["number"]))
        return [int(row["score"]) if row["score"] else None for row in rows]


def _in_documents(lines, length):
    marked = ["<srcset>"]
    for first in range(0, len(lines), length):
        segments = enumerate(lines[first : first + length], 1)
        marked += [f'<doc docid="{first}">', *(f'<seg id="{n}">{s}</seg>' for n, s in segments)]
        marked.append("</doc>")
    return [*marked, "</srcset>"]

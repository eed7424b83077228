"""Brings a release's answers and today's to what must be the same in both.

What is set aside here was changed on purpose, and the changelog says so.
"""

import csv
import json
from copy import deepcopy

# These now come from the model of the verdict.
_OF_SYSTEMS = {"low", "high", "z_low", "z_high"}
_OF_PAIRS = {"difference", "low", "high", "paired", "p_paired", "p_holm", "confirmed"}
# These are more cautious where most documents have one or two rated segments.
_ON_THE_TEST_SET = {"on_this_test_set", "test_set_p", "test_set_low", "test_set_high"}
_SMALLEST_RESAMPLED_P = 0.001


class Since60e835f:
    """A change since the last release goes here, and holds for the earlier ones too."""

    new_columns = (
        *("page_start", "longest_page"),
        *("prefilled_by", "prefilled_spans", "added_spans", "withheld_score"),
    )

    def lasting_results(self, route, results):
        if route.endswith("/comparison/") or "pairs" not in results:
            return results
        return results | {"pairs": [_without(pair, _ON_THE_TEST_SET) for pair in results["pairs"]]}

    def lasting_export(self, route, contents):
        new = self.new_columns
        if route.endswith("ratings.csv"):
            rows = csv.DictReader(f"{line}\n" for line in contents if line)
            return [_without(row, new) for row in rows]
        if route.endswith("ratings.xlsx"):
            return {title: _without_columns(rows, new) for title, rows in contents.items()}
        if route.endswith("ratings.jsonl"):
            return [_without(json.loads(line), new) for line in contents if line]
        return contents

    def lasting_download(self, route, lines):
        return lines

    def raters_of_today(self, released):
        """What each rater of the release's answers must be told now."""
        return released["raters"]


class Since080d8af(Since60e835f):
    new_columns = (
        *("source_lang", "target_lang", "given_with_flag"),
        *("rating_round", "reused_from", "identical_share", "counted_share"),
        *Since60e835f.new_columns,
    )

    def lasting_results(self, route, results):
        results = super().lasting_results(route, results)
        if route.endswith("/comparison/"):
            pairs = [_without(pair, {"p_holm"}) for pair in results["pairs"]]
            for pair in pairs:
                pair["p"] = pair["p"] and max(pair["p"], _SMALLEST_RESAMPLED_P)
            return results | {"pairs": pairs}
        if "mixed_model" in results:  # Conditions are ordered and tested by their adjusted speeds.
            conditions = {condition["name"]: condition for condition in results["systems"]}
            return _without(results, {"pairs"}) | {"systems": conditions}
        lasting = results | {
            "systems": [_without(system, _OF_SYSTEMS) for system in results["systems"]],
            # Today also lists two systems that never met side by side.
            "pairs": {f"{p['a']}, {p['b']}": _without(p, _OF_PAIRS) for p in results["pairs"]},
        }
        if criteria := results.get("criteria"):
            lasting["criteria"] = {
                name: self.lasting_results(route, own) for name, own in criteria.items()
            }
        return lasting

    def lasting_export(self, route, contents):
        contents = super().lasting_export(route, contents)
        if route.endswith("ratings.csv"):
            return [row | {"spans": _unguarded(row["spans"])} for row in contents]
        if route.endswith("mqm.tsv"):  # A text is guarded also where it starts with a marked error.
            return [line.replace("\t'<v>=", "\t<v>=") for line in contents]
        if route.endswith("texts.csv"):  # An output that repeats itself would pass for a label.
            return [contents[0].replace("output: ", ""), *contents[1:]]
        return contents

    def lasting_download(self, route, lines):
        lines = super().lasting_download(route, lines)
        if route.endswith("workers.csv"):  # Later columns follow the released five.
            return [line.rstrip("\r").split(",")[:5] for line in lines]
        return lines

    def raters_of_today(self, released):
        excluded = {
            f"{rater['name']} in campaign {route.split('/')[1]}"
            for route, results in released["results"].items()
            for rater in results.get("excluded", ())
        }
        raters = deepcopy(super().raters_of_today(released))
        for label, seen in raters.items():
            if label in excluded:  # They get no more work.
                seen["next"] = {"status": 204, "body": None}
                seen.pop("page", None)
            if label.startswith("worker-"):
                # It was an even part of the plan, and is now what the worker has really been given.
                del seen["progress"]["body"]["expected"]
                if not seen["progress"]["body"]["done"]:
                    seen["code"] = {"status": 200, "body": {"code": None}}
        return raters


def _unguarded(spans):
    """Offsets now count the apostrophe that guards a text, and then give the text's length."""
    found = json.loads(spans or "[]")
    for span in found:
        if span.pop("text_length", None):
            span.update(start=span["start"] - 1, end=span["end"] - 1)
    return found


def _without_columns(rows, headings):
    kept = [place for place, heading in enumerate(rows[0]) if heading not in headings]
    return [[row[place] for place in kept] for row in rows]


def _without(record, keys):
    return {key: value for key, value in record.items() if key not in keys}

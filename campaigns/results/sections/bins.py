"""The table of adequacy bins. It is built from the figures, so a page can ask for any pair."""

from typing import Any

from mtcore.display.tables import Column, Table


def bins_table(bins: dict[str, Any], a: str, b: str) -> Table | None:
    """`None` if the two systems share no segment."""
    pair = next((p for p in bins["pairs"] if {p["a"], p["b"]} == {a, b} and p["n"]), None)
    if pair is None:
        return None
    counts = {pair["a"]: pair["first"], pair["b"]: pair["second"]}
    lines = [(a, counts[a]), (b, counts[b]), ("Both", pair["both"])]
    medium, high = bins["edges"]
    return Table(
        "bins",
        "Share of segments in each bin",
        [Column("System"), *(Column(name, "percent") for name in ("Low", "Medium", "High"))],
        [[name, *(size / pair["n"] for size in sizes)] for name, sizes in lines],
        f"On {pair['n']:,} shared segments. A mean score is medium from {medium:.3g} and high from "
        f"{high:.3g}. “Both” counts the segments where the two systems fall in the same bin.",
        rules=[2],
    )

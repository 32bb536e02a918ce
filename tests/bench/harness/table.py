"""A Markdown table of figures and the targets that they are held to."""

from .timing import Series

HEADER = ("Case", "Runs", "Median", "Peak RSS", "Ratio", "Target", "Met")


class Table:
    """Prints each row as it comes, so that a later failure does not lose it."""

    def __init__(self) -> None:
        _print_row(*HEADER)
        _print_row(*["---"] * len(HEADER))

    def add(
        self,
        case: str,
        series: Series,
        *,
        against: tuple[str, Series] | None = None,
        at_most: float | None = None,
        rss: bool = False,
        under_mb: float | None = None,
    ) -> None:
        """`at_most` bounds the ratio of this median to that of `against`, a named baseline."""
        median = f"over {duration(series.median)}" if series.timed_out else duration(series.median)
        ratio_text = rss_text = ""
        targets: dict[str, bool] = {}
        if against:
            name, baseline = against
            ratio = series.median / baseline.median
            bound = "over " if series.timed_out else "under " if baseline.timed_out else ""
            ratio_text = f"{bound}{_factor(ratio)} {name}"
            if at_most:
                targets[f"at most {_factor(at_most)} {name}"] = ratio <= at_most
        if (rss or under_mb) and not series.timed_out:
            megabytes = series.peak_rss()
            rss_text = f"{megabytes:.1f} MB"
            if under_mb:
                targets[f"under {under_mb:g} MB"] = megabytes < under_mb
        met = _verdict(all(targets.values())) if targets else ""
        _print_row(case, str(series.runs), median, rss_text, ratio_text, ", ".join(targets), met)

    def add_count(self, case: str, count: int) -> None:
        """Something that should not happen at all."""
        _print_row(f"{case}: {count}", "", "", "", "", "none", _verdict(count == 0))


def _print_row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def duration(seconds: float) -> str:
    return f"{_rounded(seconds * 1000)} ms" if seconds < 1 else f"{_rounded(seconds)} s"


def _factor(ratio: float) -> str:
    return f"1/{_rounded(1 / ratio)} of" if ratio < 0.5 else f"{_rounded(ratio)}x"


def _rounded(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def _verdict(met: bool) -> str:
    return "yes" if met else "**no**"

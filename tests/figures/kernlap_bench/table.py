"""A figure's table, and its place in the manual."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .lab import BenchError


@dataclass(frozen=True)
class Table:
    heading: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]

    def markdown(self) -> str:
        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"

        rule = "|---|" + "--:|" * (len(self.columns) - 1) + "\n"
        return line(self.columns) + rule + "".join(map(line, self.rows))

    def put_in(self, page: str) -> str:
        """Replaces the first table under its heading."""
        place = re.search(
            rf"^#+ {re.escape(self.heading)}\n(?:(?![#|]).*\n)*((?:\|.*\n)+)", page, re.MULTILINE
        )
        if not place:
            raise BenchError(f'the page has no table under the heading "{self.heading}"')
        return page[: place.start(1)] + self.markdown() + page[place.end(1) :]

"""What a release promised, and whether it still holds."""

import sys
from collections.abc import Iterable


class Promises:
    """Statements, each with the conditions that a user must meet to rely on it.

    A later version keeps a promise if it makes the same statement with no new condition.
    """

    def __init__(self) -> None:
        self.made: dict[str, set[frozenset[str]]] = {}

    def add(self, statement: str, conditions: Iterable[str] = ()) -> None:
        self.made.setdefault(statement, set()).add(frozenset(conditions))

    def broken_by(self, today: "Promises") -> list[str]:
        broken = []
        for statement, alternatives in self.made.items():
            for conditions in alternatives:
                news = [now - conditions for now in today.made.get(statement, ())]
                if not news:
                    broken.append(f"gone or changed: {statement}")
                elif all(news):
                    broken.append(f"{statement} now also needs: {', '.join(sorted(min(news, key=len)))}")
        return broken


def finish(broken: list[str], count: int) -> None:
    """Ends the run, with a failure if anything is broken."""
    if broken:
        sys.exit("\n".join(sorted(broken)) + f"\nerror: {len(broken)} of the release's promises are broken")
    print(f"  {count} promises hold")

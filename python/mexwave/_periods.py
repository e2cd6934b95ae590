"""The period of one game, and those of a family."""

import json
from typing import NamedTuple

from ._arguments import MoveSet, PathLike, Progress, Whole, heap_game, opened, whole
from ._native import Job, NeedsRunError

# An octal game is first tried on this many heaps, on one thread. After that its table is doubled by runs.
FIRST_HEAPS = 2**15


class Period(NamedTuple):
    """A proved period."""

    period: int
    """The least p for which heap n + p is like heap n, for all large n."""
    preperiod: int
    """The first heap from which that always holds."""


class SurveyRow(NamedTuple):
    """One game of a survey. The period and the preperiod are None if it is not settled."""

    game: str
    """Its moves or its code, as `take` or `code` accepts them."""
    period: int | None
    preperiod: int | None
    lower_bound: bool
    """With `longest`, whether some game is not settled and could have a longer period."""


def period(
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    outcomes: bool = False,
    misere: bool = False,
    up_to: Whole | None = None,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Period:
    """Proves the least period and preperiod of the nim-values of a finite set or an octal game.

    With `outcomes` or `misere` they are those of who wins. It raises NeedsRunError if the heaps up to `up_to` prove
    none: by default 10**9 for a set, and for a code what `dir` holds and about ten seconds more. The search of a set
    is serial and stores nothing.

    >>> period(take=[4, 9, 12])
    Period(period=21, preperiod=18)
    >>> period(code="kayles").preperiod
    71
    """
    if take is None and code is None:
        raise TypeError("period needs take or code")
    moves, outcomes, misere = heap_game(take, code), bool(outcomes), bool(misere)
    with opened(dir, threads, progress) as (directory, _):
        limit = directory.usual_period_limit(moves) if up_to is None else whole("up_to", up_to)
        reach = limit if code is None or misere else min(limit, FIRST_HEAPS)
        while not (found := directory.period(moves, reach, outcomes, misere)):
            if reach == limit:
                raise NeedsRunError(f"the heaps up to {limit} prove no period; a larger up_to goes further")
            reach = min(limit, 2 * reach)
            directory.solve(Job(nim_values=(reach, moves)), False)
        return Period(*found)


def survey(
    *,
    moves: Whole | None = None,
    largest_up_to: Whole | None = None,
    largest: Whole | None = None,
    digits: Whole | None = None,
    outcomes: bool = False,
    misere: bool = False,
    longest: bool = False,
    up_to: Whole | None = None,
    part: tuple[int, int] = (1, 1),
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> list[SurveyRow]:
    """The period of each game of a family, or with `longest` only of the first game with the longest.

    The family is every set of `moves` moves with none above `largest_up_to`, every set whose `largest` move is given,
    or every octal code of at most `digits` digits. `part=(i, n)` is the i-th of n consecutive parts, counted from 1.
    A game is settled if the heaps up to `up_to` prove its period: by default 10**7, or 2**16 for codes.

    >>> survey(largest=7, longest=True)
    [SurveyRow(game='2,5,7', period=22, preperiod=0, lower_bound=False)]
    """
    given = {name: size for name, size in dict(moves=moves, largest=largest, digits=digits).items() if size is not None}
    if len(given) != 1 or (moves is None) != (largest_up_to is None):
        raise TypeError("survey needs one of: moves with largest_up_to, largest, digits")
    [(name, size)], (index, parts) = given.items(), part
    with opened(dir, threads, progress) as (directory, path):
        path.mkdir(parents=True, exist_ok=True)
        output = path / "survey.jsonl"
        directory.survey(
            (name, whole(name, size), whole("largest_up_to", largest_up_to or 0)),
            output,
            outcomes=bool(outcomes),
            misere=bool(misere),
            longest=bool(longest),
            up_to=None if up_to is None else whole("up_to", up_to),
            part=(whole("part", index), whole("part", parts)),
        )
        with output.open() as lines:
            return [_row(line) for line in lines]


def _row(line: str) -> SurveyRow:
    row = json.loads(line)
    found = (None if row[key] is None else int(row[key]) for key in ("period", "preperiod"))
    return SurveyRow(row["game"], next(found), next(found), row.get("lower_bound", False))

"""The period of one game, and those of a family."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, overload

from ._arguments import MoveSet, PathLike, Progress, Whole, heap_game, opened, optional, set_or_code, whole
from ._native import Moves


class Period(NamedTuple):
    """A proved period."""

    period: int
    """The least p for which heap n + p is like heap n, for all large n."""
    preperiod: int
    """The first heap from which that always holds."""

    @property
    def saltus(self) -> int:
        """0, since the values do not rise from one period to the next."""
        return 0


class ArithmeticPeriod(NamedTuple):
    """The proved period of an all-but game: G(n + period) = G(n) + saltus, from the heap `preperiod` on."""

    period: int
    preperiod: int
    saltus: int


class SurveyRow(NamedTuple):
    """One game of a survey. The period and the preperiod are None if it is not settled."""

    game: str
    """Its moves or its code, as `take` or `code` accepts them."""
    period: int | None
    preperiod: int | None
    lower_bound: bool
    """With `longest`, whether some game is not settled and could have a longer period."""

    @property
    def saltus(self) -> int | None:
        """0, or None if the game is not settled."""
        return None if self.period is None else 0


class ArithmeticSurveyRow(NamedTuple):
    """A SurveyRow for an all-but game that is settled, with its saltus."""

    game: str
    period: int
    preperiod: int
    lower_bound: bool
    saltus: int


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
) -> Period | ArithmeticPeriod:
    """Proves the least period and preperiod of the nim-values of a finite set, an all-but game or an octal game.

    With `outcomes` or `misere` they are those of who wins. It raises NeedsRunError if the heaps up to `up_to` prove
    none: by default 10**9 for a set, and for a code what `dir` holds and about ten seconds more. The search of a set
    is serial and stores nothing.

    >>> period(take=[4, 9, 12])
    Period(period=21, preperiod=18)
    >>> period(code="kayles").preperiod
    71
    >>> period(take="all-but:2,3")
    ArithmeticPeriod(period=4, preperiod=0, saltus=2)
    """
    if take is None and code is None:
        raise TypeError("period needs take or code")
    with opened(dir, threads, progress) as directory:
        game = heap_game(take, code, None)
        length, preperiod, saltus = directory.period(game, optional("up_to", up_to), bool(outcomes), bool(misere))
    return ArithmeticPeriod(length, preperiod, saltus) if saltus else Period(length, preperiod)


def _games(games: Iterable[MoveSet]) -> list[Moves]:
    if isinstance(games, str):
        raise TypeError("games must be a list of sets or codes, not one string")
    return [set_or_code(game, None) for game in games]


def _row(game: str, found: tuple[int, int, int] | None, lower_bound: bool) -> SurveyRow | ArithmeticSurveyRow:
    if found is None:
        return SurveyRow(game, None, None, lower_bound)
    length, preperiod, saltus = found
    if saltus:
        return ArithmeticSurveyRow(game, length, preperiod, lower_bound, saltus)
    return SurveyRow(game, length, preperiod, lower_bound)


@overload
def survey(
    *,
    moves: Whole | None = None,
    largest_up_to: Whole | None = None,
    largest: Whole | None = None,
    digits: Whole | None = None,
    games: Iterable[MoveSet] | None = None,
    figures: Literal[False] = False,
    outcomes: bool = False,
    misere: bool = False,
    longest: bool = False,
    up_to: Whole | None = None,
    part: tuple[int, int] = (1, 1),
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> list[SurveyRow | ArithmeticSurveyRow]: ...
@overload
def survey(
    *,
    moves: Whole | None = None,
    largest_up_to: Whole | None = None,
    largest: Whole | None = None,
    digits: Whole | None = None,
    games: Iterable[MoveSet] | None = None,
    figures: Literal[True],
    outcomes: bool = False,
    misere: bool = False,
    longest: bool = False,
    up_to: Whole | None = None,
    part: tuple[int, int] = (1, 1),
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> list[dict[str, Any]]: ...
def survey(
    *,
    moves: Whole | None = None,
    largest_up_to: Whole | None = None,
    largest: Whole | None = None,
    digits: Whole | None = None,
    games: Iterable[MoveSet] | None = None,
    figures: bool = False,
    outcomes: bool = False,
    misere: bool = False,
    longest: bool = False,
    up_to: Whole | None = None,
    part: tuple[int, int] = (1, 1),
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> list[SurveyRow | ArithmeticSurveyRow] | list[dict[str, Any]]:
    """The period of each game of a family, or with `longest` only of the first game with the longest.

    The family is every set of `moves` moves with none above `largest_up_to`, every set whose `largest` move is given,
    every octal code of at most `digits` digits, or a list of `games`, each a set or a code. With `figures`, each row
    is a dict that also has the figures of the game's nim-values. `part=(i, n)` is the i-th of n consecutive parts,
    counted from 1.
    A game is settled if the heaps up to `up_to` prove its period: by default 10**7 for each set, and 2**16 for each
    code.

    >>> survey(largest=7, longest=True)
    [SurveyRow(game='2,5,7', period=22, preperiod=0, lower_bound=False)]
    """
    if sum(size is not None for size in (moves, largest, digits, games)) != 1 or (moves is None) != (
        largest_up_to is None
    ):
        raise TypeError("survey needs one of: moves with largest_up_to, largest, digits, games")
    index, parts = part
    with opened(dir, threads, progress) as directory:
        rows = directory.survey(
            moves=None if moves is None else (whole("moves", moves), whole("largest_up_to", largest_up_to)),
            largest=optional("largest", largest),
            digits=optional("digits", digits),
            games=[] if games is None else _games(games),
            figures=bool(figures),
            outcomes=bool(outcomes),
            misere=bool(misere),
            longest=bool(longest),
            up_to=optional("up_to", up_to),
            part=(whole("part", index), whole("part", parts)),
        )
    plain_rows = [_row(game, found, lower_bound) for game, found, lower_bound, _figures in rows]
    if not figures:
        return plain_rows
    return [
        {"game": row.game, "period": row.period, "preperiod": row.preperiod, "saltus": row.saltus, **(more or {})}
        for row, (*_, more) in zip(plain_rows, rows)
    ]

"""Questions about one game."""

from __future__ import annotations

import decimal
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple, SupportsFloat

from ._arguments import MoveSet, PathLike, Progress, Whole, board, heap_game, opened, whole, wholes
from ._arrays import export
from ._native import Job

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray

# Tables that take at most this many seconds are computed on one thread, which is quicker than starting a run.
SMALL_JOB_SECONDS = 0.03


class Move(NamedTuple):
    """A move in a position of heaps."""

    heap_index: int
    """Which heap, counted from 0."""
    take: int
    """How many stones are taken from it."""
    leave: tuple[int, ...]
    """The heaps that are left in its place: none, one, or two if it is split."""


def _needs_run(job: Job, dir: PathLike | None) -> bool:
    return dir is not None or job.table_seconds() > SMALL_JOB_SECONDS


def _heaps(heaps: Whole | Iterable[Whole]) -> list[int]:
    is_one = isinstance(heaps, SupportsFloat) and not isinstance(heaps, Iterable)
    return [whole("heaps", heaps)] if is_one else wholes("heaps", heaps)


def winner_square_game(
    n: Whole,
    *,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> bool:
    """Whether the first player wins Stone Game IV, where a move takes a square number of stones, with a heap of n.

    >>> winner_square_game(4), winner_square_game(7)
    (True, False)
    """
    heap, squares = whole("n", n), heap_game(None, None)
    job = Job(stones=(heap, squares))
    with opened(dir, threads, progress) as (directory, _):
        if _needs_run(job, dir):
            directory.solve(job, False)
        return directory.solve_heaps(squares, [heap], False, 0)[0]


def winning_move_count(
    width: Whole,
    height: Whole | None = None,
    widths: MoveSet = "squares",
    heights: MoveSet = "triangular",
    *,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> int:
    """The number of winning first moves of the Flipping Game on an all-white board, which is square by default.

    `widths` and `heights` are the sides that a flipped rectangle may have. The defaults are Project Euler 459's.

    >>> winning_move_count(5)
    8
    """
    job = Job(board=board(width, height, widths, heights))
    with opened(dir, threads, progress) as (directory, _):
        if _needs_run(job, dir):
            directory.solve(job, False)
        return directory.count_moves(job)


def nim_values(
    n: Whole,
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> NDArray[numpy.uint16]:
    """The nim-values of the heaps 0 to n, both included.

    >>> nim_values(6, take=[1, 2]).tolist()
    [0, 1, 2, 0, 1, 2, 0]
    """
    job = Job(nim_values=(whole("n", n), heap_game(take, code)))
    with opened(dir, threads, progress) as (directory, _):
        if _needs_run(job, dir):
            directory.solve(job, False)
        return export(directory, "nim-values", job)


def cold_heaps(
    n: Whole,
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    misere: bool = False,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> NDArray[numpy.uint64]:
    """The heaps from 0 to n, both included, that the player to move loses. With `misere`, whoever cannot move wins.

    >>> cold_heaps(20).tolist()
    [0, 2, 5, 7, 10, 12, 15, 17, 20]
    """
    job = Job(stones=(whole("n", n), heap_game(take, code)))
    with opened(dir, threads, progress) as (directory, _):
        # This refuses misère play of a game that has no such theory, before any long work.
        export(directory, "cold", job, 0, bool(misere))
        if _needs_run(job, dir):
            directory.solve(job, False)
        return export(directory, "cold", job, None, bool(misere))


def first_player_wins(
    heaps: Whole | Iterable[Whole],
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    misere: bool = False,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> bool:
    """Whether the player to move wins one heap, or a position in which a move takes from any one of several.

    >>> first_player_wins(10**18, code="kayles")
    True
    """
    with opened(dir, threads, progress) as (directory, _):
        return directory.solve_heaps(heap_game(take, code), _heaps(heaps), bool(misere), 0)[0]


def winning_moves(
    heaps: Whole | Iterable[Whole],
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    misere: bool = False,
    max_moves: int | None = None,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> list[Move]:
    """Every winning move from one heap or several, by heap and then by size; or the first `max_moves` of them.

    A game with a proved period needs no table, so its heaps can be as large as 2**64 - 1.

    >>> winning_moves([4, 7])
    [Move(heap_index=0, take=4, leave=())]
    >>> winning_moves(3, code="kayles")
    [Move(heap_index=0, take=1, leave=(1, 1))]
    """
    sizes, most = _heaps(heaps), sys.maxsize if max_moves is None else min(whole("max_moves", max_moves), sys.maxsize)
    with opened(dir, threads, progress) as (directory, _):
        _wins, moves = directory.solve_heaps(heap_game(take, code), sizes, bool(misere), most)
    return [
        Move(index, stones, tuple(filter(None, parts or [sizes[index] - stones]))) for index, stones, parts in moves
    ]


def lost_position_count(
    heaps: Whole,
    n: Whole,
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    misere: bool = False,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> int:
    """How many positions of that many heaps, each of 0 to n stones, the player to move loses. Order is ignored.

    >>> lost_position_count(3, 29)
    1160
    """
    with opened(dir, threads, progress) as (directory, _):
        digits = directory.count_lost(heap_game(take, code), whole("heaps", heaps), whole("n", n), bool(misere))
    # `int` refuses a string of more than 4300 digits.
    return int(decimal.Decimal(digits))

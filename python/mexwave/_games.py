"""Questions about one game."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Set
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat

from ._arguments import MoveSet, PathLike, Progress, Whole, board, heap_game, opened, set_or_code, whole, wholes
from ._arrays import export
from ._native import Job, nim_product

if TYPE_CHECKING:
    import numpy
    from numpy.typing import NDArray


class Move(NamedTuple):
    """A move in a position of heaps."""

    heap_index: int
    """Which heap, counted from 0."""
    take: int
    """How many stones are taken from it."""
    leave: tuple[int, ...]
    """The heaps that are left in its place: none, one, or two if it is split."""


class Sum(NamedTuple):
    """Who wins a sum of different games, and how."""

    first_player_wins: bool
    nim_values: list[int]
    """That of each heap. In normal play, the position's is their XOR."""
    moves: list[Move]
    """The winning moves, by heap and then by size."""


class Nimbers(NamedTuple):
    """What two nimbers give."""

    sum: int
    product: int


def _heaps(heaps: Whole | Iterable[Whole]) -> list[int]:
    if isinstance(heaps, Set):
        raise TypeError("heaps must be a list, since a set has no order and drops equal heaps")
    is_one = isinstance(heaps, SupportsFloat) and not isinstance(heaps, Iterable)
    return [whole("heaps", heaps)] if is_one else wholes("heaps", heaps)


def _most(max_moves: int | None) -> int:
    return sys.maxsize if max_moves is None else min(whole("max_moves", max_moves), sys.maxsize)


def _moves(found: list[tuple[int, int, list[int] | None]], sizes: list[int]) -> list[Move]:
    return [
        Move(index, stones, tuple(filter(None, parts or [sizes[index] - stones]))) for index, stones, parts in found
    ]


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
    with opened(dir, threads, progress) as directory:
        return directory.wins_square_game(whole("n", n))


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
    with opened(dir, threads, progress) as directory:
        return directory.count_moves(job)


def nim_values(
    n: Whole,
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> NDArray[numpy.unsignedinteger[Any]]:
    """The nim-values of the heaps 0 to n, both included. They are uint16, or uint64 if any is too large for that.

    >>> nim_values(6, take=[1, 2]).tolist()
    [0, 1, 2, 0, 1, 2, 0]
    """
    last = whole("n", n)
    job = Job(nim_values=(last, heap_game(take, code, last)))
    with opened(dir, threads, progress) as directory:
        return export(directory, "nim-values", job, last, computes=True)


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
    last = whole("n", n)
    job = Job(stones=(last, heap_game(take, code, last)))
    with opened(dir, threads, progress) as directory:
        return export(directory, "cold", job, last, misere=bool(misere), computes=True)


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
    sizes = _heaps(heaps)
    with opened(dir, threads, progress) as directory:
        return directory.solve_heaps(heap_game(take, code, max(sizes, default=0)), sizes, bool(misere), 0)[0]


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
    sizes = _heaps(heaps)
    most = _most(max_moves)
    with opened(dir, threads, progress) as directory:
        game = heap_game(take, code, max(sizes, default=0))
        _wins, moves = directory.solve_heaps(game, sizes, bool(misere), most)
    return _moves(moves, sizes)


def solve_sum(
    heaps: Iterable[tuple[MoveSet, Whole]],
    *,
    misere: bool = False,
    max_moves: int | None = None,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> Sum:
    """Solves a position whose heaps each have their own game. Each is a pair of a set or a code, and a size.

    >>> solve_sum([("kayles", 4), ([1, 2], 5)], max_moves=1)
    Sum(first_player_wins=True, nim_values=[1, 2], moves=[Move(heap_index=0, take=2, leave=(2,))])
    """
    pairs = list(heaps)
    if not all(isinstance(pair, (tuple, list)) and len(pair) == 2 for pair in pairs):
        raise TypeError('heaps must be pairs of a game and a size, such as [("kayles", 7), ("squares", 10)]')
    sizes = [whole("a heap", size) for _game, size in pairs]
    games = [set_or_code(game, max(sizes)) for game, _size in pairs]
    most = _most(max_moves)
    with opened(dir, threads, progress) as directory:
        wins, values, moves = directory.solve_sum(list(zip(games, sizes)), bool(misere), most)
    return Sum(wins, values, _moves(moves, sizes))


def lost_position_count(
    heaps: Whole,
    n: Whole,
    take: MoveSet | None = None,
    *,
    code: str | None = None,
    smallest: Whole = 0,
    ordered: bool = False,
    misere: bool = False,
    dir: PathLike | None = None,
    threads: int | None = None,
    progress: Progress = False,
) -> int:
    """How many positions of that many heaps, each of `smallest` to n stones, the player to move loses.

    The order of the heaps is ignored, unless they are `ordered`.

    >>> lost_position_count(3, 29)
    1160
    >>> 9**6 - lost_position_count(6, 8, take=[2, 3, 5, 7], ordered=True)
    450304
    """
    sizes = whole("smallest", smallest), whole("n", n)
    with opened(dir, threads, progress) as directory:
        game = heap_game(take, code, sizes[1])
        return directory.count_lost(game, whole("heaps", heaps), sizes, bool(ordered), bool(misere))


def nimber(a: Whole, b: Whole) -> Nimbers:
    """The nim-sum and the nim-product of two numbers below 2**64.

    >>> nimber(8, 4)
    Nimbers(sum=12, product=11)
    """
    first, second = whole("a", a), whole("b", b)
    return Nimbers(first ^ second, nim_product(first, second))

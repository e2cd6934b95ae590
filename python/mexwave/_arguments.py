"""Checks the arguments that many functions share, and turns them into what the native module takes."""

import inspect
import itertools
import math
import numbers
import operator
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, SupportsIndex

from ._native import Directory, Moves

Whole = SupportsIndex | float
MoveSet = str | Iterable[Whole] | Callable[[int], Whole]
PathLike = str | os.PathLike[str]
Progress = bool | Callable[[float], object]

MOST_ITEMS = 10_000_000
MOST_THREADS = 4096


def _warn(text: str) -> None:
    """Issues a warning at the line of the user's code that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, stacklevel=level)


def with_warnings(parsed: tuple[Moves, list[str]]) -> Moves:
    """A set that was read from text, once the parser's notes have been issued as warnings."""
    moves, notes = parsed
    for note in notes:
        _warn(note)
    return moves


def _is_exactly_whole(value: Any) -> bool:
    if isinstance(value, numbers.Rational):
        return bool(value.denominator == 1)
    if not abs(float(value)) < 2**53 or value != math.floor(value):
        return False
    # A narrow float, such as NumPy's float32, stops telling neighbouring integers apart much sooner.
    return bool(value == 0 or (value + value / value) - value == 1)


def whole(name: str, value: object) -> int:
    """An integer from 0 to 2**64 - 1. A float such as 1e6 will do if it cannot have been rounded."""
    if isinstance(value, SupportsIndex):
        number = operator.index(value)
    elif isinstance(value, numbers.Real):
        if not _is_exactly_whole(value):
            raise ValueError(
                f"{name} must be a whole number that cannot have been rounded, so an int from 2**53 on, not {value!r}"
            )
        number = operator.index(math.floor(value))
    else:
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if not 0 <= number < 2**64:
        raise ValueError(f"{name} cannot be negative" if number < 0 else f"{name} must be below 2**64")
    return number


def wholes(name: str, values: object) -> list[int]:
    """The integers of an iterable, which must end."""
    if isinstance(values, (str, bytes, bytearray, Mapping)) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be an iterable of ints, not {type(values).__name__}")
    items = list(itertools.islice(values, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise ValueError(f"{name} can have at most 10**7 items")
    return [whole(f"each item of {name}", item) for item in items]


def optional(name: str, value: Whole | None) -> int | None:
    return None if value is None else whole(name, value)


def _by_rule(name: str, rule: Callable[[int], Whole], largest: int) -> Moves:
    """The moves up to the first that is too long for the largest heap. That one keeps a period from being claimed."""
    moves: list[int] = []
    while not moves or moves[-1] <= largest:
        k = len(moves) + 1
        if k > MOST_ITEMS:
            raise ValueError(f"{name} gives more than 10**7 moves up to {largest}")
        value = rule(k)
        is_vast = isinstance(value, int) and value >= 2**64
        move = 2**64 - 1 if is_vast else whole(f"{name}({k})", value)
        if is_vast and largest == move:
            break
        if move <= (moves[-1] if moves else 0):
            raise ValueError(f"{name} must give positive moves in rising order, but {name}({k}) is {move}")
        moves.append(move)
    return Moves.from_start(moves)


def move_set(name: str, moves: MoveSet, largest: int | None) -> Moves:
    """A function is called until its moves pass the `largest` heap or side, so it needs one."""
    if isinstance(moves, str):
        return with_warnings(Moves.whole_from_text(moves) if largest is None else Moves.from_text(moves))
    if callable(moves) and not isinstance(moves, Iterable):
        if largest is None:
            raise TypeError(f"{name} cannot be a function here, since there is no largest heap; give a finite set")
        return _by_rule(name, moves, largest)
    if isinstance(moves, range) and moves.step == 1 and moves:
        runs = [(whole(f"each item of {name}", moves[0]), whole(f"each item of {name}", moves[-1]))]
    else:
        runs = [(move, move) for move in wholes(name, moves)]
    if any(first == 0 for first, _ in runs):
        _warn(f"a move of 0 is no move, and was dropped from {name}")
    return Moves.from_runs([(max(first, 1), last) for first, last in runs if last > 0])


def heap_game(take: MoveSet | None, code: str | None, largest: int | None) -> Moves:
    if code is None:
        return move_set("take", "squares" if take is None else take, largest)
    if take is not None:
        raise ValueError("give take or code, not both")
    if not isinstance(code, str):
        raise TypeError('code must be a string such as "0.77", since a number could lose digits')
    return with_warnings(Moves.from_code(code))


def set_or_code(game: MoveSet, largest: int | None) -> Moves:
    """A game of a list, in which a string may be a set or a code."""
    return with_warnings(Moves.from_game(game)) if isinstance(game, str) else move_set("a game", game, largest)


def board(width: Whole, height: Whole | None, widths: MoveSet, heights: MoveSet) -> tuple[int, int, Moves, Moves]:
    sides = whole("width", width), whole("height", width if height is None else height)
    return *sides, move_set("widths", widths, sides[0]), move_set("heights", heights, sides[1])


def _print_share(share: float) -> None:
    print(f"\rmexwave: {share:6.1%}", end="", file=sys.stderr, flush=True)


@contextmanager
def opened(dir: PathLike | None, threads: int | None, progress: Progress) -> Iterator[Directory]:
    """The directory for one call. Progress ends at 1 if the call succeeds."""
    if threads is not None and not 1 <= (threads := whole("threads", threads)) <= MOST_THREADS:
        raise ValueError(f"threads must be from 1 to {MOST_THREADS}")
    show = progress if callable(progress) else _print_share if progress else None
    # An absolute path stays the same if another thread changes the working directory.
    path = Path(tempfile.gettempdir()) if dir is None else Path(dir).expanduser().absolute()
    try:
        yield Directory(path, threads, show, is_temporary=dir is None)
        if show:
            show(1.0)
    finally:
        if show is _print_share:
            print(file=sys.stderr)

"""Checks the arguments that many functions share, and turns them into what the native module takes."""

import itertools
import numbers
import operator
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import SupportsIndex

from ._native import Directory, Moves

Whole = SupportsIndex | float
MoveSet = str | Iterable[Whole]
PathLike = str | os.PathLike[str]
Progress = bool | Callable[[float], object]

MOST_ITEMS = 10_000_000
MOST_THREADS = 4096


def whole(name: str, value: object) -> int:
    """An integer from 0 to 2**64 - 1. A float such as 1e6 will do if it cannot have been rounded."""
    if isinstance(value, SupportsIndex):
        number = operator.index(value)
    elif isinstance(value, numbers.Real):
        if not (abs(float(value)) < 2**53 and float(value).is_integer()):
            raise ValueError(f"{name} must be a whole number, and an int from 2**53 on, not {value!r}")
        number = int(float(value))
    else:
        raise TypeError(f"{name} must be an int, not {type(value).__name__}")
    if not 0 <= number < 2**64:
        raise ValueError(f"{name} cannot be negative" if number < 0 else f"{name} must be below 2**64")
    return number


def wholes(name: str, values: object) -> list[int]:
    """The integers of an iterable, which must end."""
    if isinstance(values, (str, bytes, bytearray)) or not isinstance(values, Iterable):
        raise TypeError(f"{name} must be an iterable of ints, not {type(values).__name__}")
    items = list(itertools.islice(values, MOST_ITEMS + 1))
    if len(items) > MOST_ITEMS:
        raise ValueError(f"{name} can have at most 10**7 items")
    return [whole(f"each item of {name}", item) for item in items]


def move_set(name: str, moves: MoveSet) -> Moves:
    if isinstance(moves, str):
        return Moves.from_text(moves)
    if isinstance(moves, range) and moves.step == 1 and moves:
        runs = [(whole(f"each item of {name}", moves[0]), whole(f"each item of {name}", moves[-1]))]
    else:
        runs = [(move, move) for move in wholes(name, moves)]
    if any(first == 0 for first, _ in runs):
        warnings.warn(f"a move of 0 is no move, and was dropped from {name}", stacklevel=4)
    return Moves.from_runs([(max(first, 1), last) for first, last in runs if last > 0])


def heap_game(take: MoveSet | None, code: str | None) -> Moves:
    if code is None:
        return move_set("take", "squares" if take is None else take)
    if take is not None:
        raise ValueError("give take or code, not both")
    if not isinstance(code, str):
        raise TypeError('code must be a string such as "0.77", since a number could lose digits')
    return Moves.from_code(code)


def board(width: Whole, height: Whole | None, widths: MoveSet, heights: MoveSet) -> tuple[int, int, Moves, Moves]:
    sides = whole("width", width), whole("height", width if height is None else height)
    return *sides, move_set("widths", widths), move_set("heights", heights)


def _print_share(share: float) -> None:
    print(f"\rmexwave: {share:6.1%}", end="", file=sys.stderr, flush=True)


@contextmanager
def opened(dir: PathLike | None, threads: int | None, progress: Progress) -> Iterator[tuple[Directory, Path]]:
    """The directory for one call, and its path. Progress ends at 1 if the call succeeds."""
    if threads is not None and not 1 <= (threads := whole("threads", threads)) <= MOST_THREADS:
        raise ValueError(f"threads must be from 1 to {MOST_THREADS}")
    show = progress if callable(progress) else _print_share if progress else None
    with ExitStack() as stack:
        path = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mexwave-")) if dir is None else dir)
        if show is _print_share:
            stack.callback(print, file=sys.stderr)
        yield Directory(path.expanduser(), threads, show), path.expanduser()
        if show:
            show(1.0)

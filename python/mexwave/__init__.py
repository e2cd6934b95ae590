"""Solves impartial games exactly: the Flipping Game, subtraction games, and games that split heaps.

>>> import mexwave
>>> mexwave.winning_move_count(100)
31395
>>> mexwave.nim_values(7, code="kayles").tolist()
[0, 1, 2, 3, 1, 4, 3, 2]

A heap game is given by `take` or by `code`, and is subtract-a-square without either:

take
    How many stones a move may take: a name such as "primes", a list such as "1-5,9" or "all-but:2,3", any iterable
    of ints, or a function of k = 1, 2, ... that gives the moves in rising order.
code
    An octal code such as "0.77", or a name such as "kayles" or "grundy".

Calls release the GIL and stop at Ctrl-C. Those that can take long also accept:

dir
    A run directory, as the command has. Tables are read from it, and work is saved in it, so the same call resumes.
    Without it they go to a temporary directory.
threads
    How many threads compute: one for each core by default.
progress
    True for a line on stderr, or a function that is given the share that is done, from 0 to 1.

Bad arguments raise TypeError or ValueError, and failed computations MexwaveError.
"""

from ._games import (
    Move,
    Nimbers,
    Sum,
    cold_heaps,
    first_player_wins,
    lost_position_count,
    nim_values,
    nimber,
    solve_sum,
    winner_square_game,
    winning_move_count,
    winning_moves,
)
from ._native import VERSION, MexwaveError, NeedsRunError, RefutedError, ValueOverflowError
from ._periods import ArithmeticPeriod, ArithmeticSurveyRow, Period, SurveyRow, period, survey
from ._run import Run, solve
from ._scan import Scan, scan

__version__ = VERSION

__all__ = [
    "ArithmeticPeriod",
    "ArithmeticSurveyRow",
    "MexwaveError",
    "Move",
    "NeedsRunError",
    "Nimbers",
    "Period",
    "RefutedError",
    "Run",
    "Scan",
    "Sum",
    "SurveyRow",
    "ValueOverflowError",
    "cold_heaps",
    "first_player_wins",
    "lost_position_count",
    "nim_values",
    "nimber",
    "period",
    "scan",
    "solve",
    "solve_sum",
    "survey",
    "winner_square_game",
    "winning_move_count",
    "winning_moves",
]

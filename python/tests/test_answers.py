"""The installed package's answers, against published values and plain Python."""

import functools
import itertools
import warnings

import numpy
import pytest

import mexwave


def plain_values(n, moves):
    values = []
    for heap in range(n + 1):
        options = {values[heap - move] for move in moves if move <= heap}
        values.append(next(value for value in itertools.count() if value not in options))
    return values


def test_published_values():
    count = mexwave.winning_move_count(1e6)
    assert type(count) is int and count == 3996390106631
    assert [mexwave.winner_square_game(n) for n in (0, 1, 2, 4, 7, 17)] == [False, True, False, True, False, False]
    assert len(mexwave.cold_heaps(10**6)) == 13952
    assert mexwave.cold_heaps(13, misere=True).tolist() == [1, 3, 6, 8, 11, 13]
    assert int(mexwave.nim_values(65535, code="grundy").sum()) == 3851051
    assert mexwave.lost_position_count(3, 10**5) == 2586528661783
    assert mexwave.lost_position_count(1000, 10**18, take=[1]) > 10**5000
    assert mexwave.period(code=".16") == (149459, 105351)
    assert mexwave.period(take=[2, 4, 7], outcomes=True).preperiod == 4


def test_an_oblong_board_keeps_its_axes_apart():
    turned = mexwave.winning_move_count(30, 7, widths="triangular", heights="squares")
    assert mexwave.winning_move_count(7, 30) == turned != mexwave.winning_move_count(30, 7)


@pytest.mark.parametrize(
    "take", ["2-4", "{4, 3, 2}", range(2, 5), {2, 3, 4}, numpy.arange(2, 5), [4.0, 3, 2, 2], (k for k in (2, 3, 4))]
)
def test_every_spelling_of_a_set_gives_the_same_array(take):
    values = mexwave.nim_values(50, take=take)
    assert values.dtype == numpy.uint16 and values.flags.writeable
    assert values.tolist() == plain_values(50, [2, 3, 4])


def test_a_move_of_zero_is_dropped_with_a_warning():
    with warnings.catch_warnings(record=True) as caught:
        values = mexwave.nim_values(80, take=[k * k for k in range(9)])
    assert values.tolist() == mexwave.nim_values(80).tolist() and caught[0].filename == __file__
    assert mexwave.cold_heaps(2, take=[]).tolist() == [0, 1, 2]


def test_winning_moves_of_kayles_match_a_search():
    def moves(heaps):
        for (index, heap), take in itertools.product(enumerate(heaps), (1, 2)):
            for small in range((heap - take) // 2 + 1):
                leave = tuple(filter(None, (small, heap - take - small)))
                yield mexwave.Move(index, take, leave), tuple(sorted(heaps[:index] + leave + heaps[index + 1 :]))

    @functools.cache
    def winning(heaps):
        return [move for move, after in moves(heaps) if not winning(after)]

    for heaps in itertools.combinations(range(1, 9), 2):
        assert mexwave.winning_moves(numpy.array(heaps), code="0.77") == winning(heaps)
    assert len(mexwave.winning_moves(10**18, code="kayles", max_moves=3)) == 3


def test_a_survey_has_a_row_for_each_game():
    rows = mexwave.survey(moves=3, largest_up_to=7)
    assert len(rows) == 35 and all(mexwave.period(take=row.game) == row[1:3] for row in rows)
    assert rows == mexwave.survey(moves=3, largest_up_to=7, part=(1, 2)) + mexwave.survey(
        moves=3, largest_up_to=7, part=(2, 2)
    )
    assert [row.game for row in mexwave.survey(digits=1, up_to=2000) if row.period is None] == ["0.6"]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: mexwave.nim_values(-1), ValueError, "negative"),
        (lambda: mexwave.nim_values(1.5), ValueError, "whole"),
        (lambda: mexwave.nim_values(float("nan")), ValueError, "whole"),
        (lambda: mexwave.nim_values("9"), TypeError, "int"),
        (lambda: mexwave.nim_values(2**64), ValueError, "below"),
        (lambda: mexwave.nim_values(2**35), ValueError, "limited"),
        (lambda: mexwave.nim_values(70000, take="all"), ValueError, "16 bits"),
        (lambda: mexwave.nim_values(9, take="sqares"), ValueError, "one of squares"),
        (lambda: mexwave.nim_values(9, take=3), TypeError, "iterable"),
        (lambda: mexwave.nim_values(9, take=itertools.count(1)), ValueError, "at most"),
        (lambda: mexwave.nim_values(9, take=[1], code=".77"), ValueError, "not both"),
        (lambda: mexwave.nim_values(9, code=0.77), TypeError, "string"),
        (lambda: mexwave.nim_values(9, code="0.9"), ValueError, "up to 7"),
        (lambda: mexwave.nim_values(9, threads=0), ValueError, "threads"),
        (lambda: mexwave.cold_heaps(10**9, code=".06", misere=True), ValueError, "splits"),
        (lambda: mexwave.winning_move_count(0), ValueError, "at least one row"),
        (lambda: mexwave.winning_moves(1e18), ValueError, "an int from"),
        (lambda: mexwave.period(take="primes"), ValueError, "infinite"),
        (lambda: mexwave.period(code=".6", up_to=1000), mexwave.NeedsRunError, "up_to"),
        (lambda: mexwave.survey(moves=3), TypeError, "one of"),
        (lambda: mexwave.Run("no such directory"), mexwave.NeedsRunError, "no job"),
    ],
)
def test_errors_are_exceptions_that_name_the_cause(call, error, words):
    with pytest.raises(error, match=words):
        call()

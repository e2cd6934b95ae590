"""The installed package's answers, against published values and plain Python."""

import functools
import itertools
import random
import tempfile
import warnings
from collections import Counter
from fractions import Fraction
from xml.etree import ElementTree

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
        (lambda: mexwave.period(take="1,2^64"), ValueError, "every move"),
        (lambda: mexwave.survey(games=["1,2^64"]), ValueError, "every move"),
        (lambda: mexwave.nim_values(2**35), ValueError, "limited"),
        (lambda: mexwave.nim_values(200_000, take="1-70000,70002"), mexwave.ValueOverflowError, "65536"),
        (lambda: mexwave.solve_sum(["kayles", 7]), TypeError, "pairs"),
        (lambda: mexwave.solve_sum([("kayles", 7)], misere=True), ValueError, "misère"),
        (lambda: mexwave.nim_values(9, take="kayles"), ValueError, "which code= takes"),
        (lambda: mexwave.winning_moves(10**15, code=".77"), ValueError, "with max_moves"),
        (lambda: mexwave.survey(moves=3, largest_up_to=2), ValueError, "no game"),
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
    with pytest.raises(error, match=words) as raised:
        call()
    assert "--" not in str(raised.value)


@pytest.mark.parametrize(
    ("heaps", "error"),
    [
        (numpy.float32(2**25 + 1), ValueError),
        (numpy.float16(2049), ValueError),
        (Fraction(10**20 + 1, 10**19), ValueError),
        (float("inf"), ValueError),
        (Counter([5, 5]), TypeError),
        ({5, 6}, TypeError),
    ],
)
def test_what_may_have_lost_digits_or_heaps_is_refused(heaps, error):
    with pytest.raises(error):
        mexwave.first_player_wins(heaps, take=[1, 2])


def test_an_exact_number_of_any_type_will_do():
    for three in (numpy.float32(3), numpy.float16(3), Fraction(6, 2), 3.0, numpy.float32(2**24 - 1), 0.0):
        assert not mexwave.first_player_wins(three, take=[1, 2])


def test_a_survey_goes_on_after_a_value_past_16_bits():
    with pytest.warns(RuntimeWarning, match="heap 131072 of take 1,4-"):
        rows = mexwave.survey(games=["1,4-", "2,5"], figures=True, up_to=200_000)
    assert [(row["max_heap"], row["period"]) for row in rows] == [(131_071, 4), (200_000, 7)]


def test_treblecross_says_what_a_heap_stands_for():
    with pytest.warns(UserWarning, match="strip of n - 2") as caught:
        assert not mexwave.first_player_wins(8, code="treblecross")
    assert caught[0].filename == __file__


@pytest.mark.parametrize("seed", range(8))
def test_every_question_has_one_answer_with_or_without_a_directory(seed, tmp_path):
    draw = random.Random(seed)
    take = draw.sample(range(1, 20), 3)
    values = plain_values(600, take)
    mexwave.nim_values(200, take=take, dir=tmp_path / "part")
    for place in ({}, {"dir": tmp_path / "new"}, {"dir": tmp_path / "part"}):
        first, second = draw.sample(range(601), 2)
        assert mexwave.first_player_wins([first, second], take, **place) == (values[first] != values[second])
        period, start = mexwave.period(take, **place)
        assert mexwave.first_player_wins(start + period * 10**15, take, **place) == (values[start] != 0)
        assert mexwave.lost_position_count(1, 600, take, **place) == values.count(0)
        assert mexwave.cold_heaps(600, take, **place).tolist() == [heap for heap in range(601) if not values[heap]]
        assert mexwave.nim_values(600, take, **place).tolist() == values


def test_a_quick_question_needs_no_directory(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "missing"))
    assert mexwave.first_player_wins([3, 4], take=[1, 2]) and not mexwave.winner_square_game(17)
    with pytest.raises(FileNotFoundError):
        mexwave.winner_square_game(2**26)


def test_a_function_gives_the_moves_and_is_called_only_as_far_as_needed(tmp_path):
    asked = []

    def rule(k):
        asked.append(k)
        return k * k + 1

    assert (
        mexwave.nim_values(50, take=rule).tolist() == mexwave.nim_values(50, take=[2, 5, 10, 17, 26, 37, 50]).tolist()
    )
    assert asked == list(range(1, 9))
    assert mexwave.solve(stones=1000, take=lambda k: k**3, dir=tmp_path).job == "--stones 1000 --take cubes"
    assert (
        "period" not in mexwave.solve(nim_values=10**4, take=lambda k: 7 * 10**k, dir=tmp_path).report()["nim_values"]
    )
    with pytest.raises(ValueError, match="rising order"):
        mexwave.nim_values(9, take=lambda k: 3)
    with pytest.raises(TypeError, match="no largest heap"):
        mexwave.period(take=rule)


def test_a_list_of_games_is_read_as_the_command_reads_it(tmp_path):
    file = tmp_path / "moves.txt"
    file.write_text("2 5 7\n")
    rows = mexwave.survey(games=["Kayles", "\u00b707", f"@{file}"])
    assert [row.period for row in rows] == [12, 34, 22]
    with pytest.raises(ValueError, match="write it with a point"):
        mexwave.survey(games=["0,167"])


def test_a_scan_a_list_of_games_and_a_table_agree(tmp_path):
    scan = mexwave.scan(".167", 10**5, dir=tmp_path)
    run = mexwave.solve(nim_values=10**5, code=".167", dir=tmp_path)
    rows = mexwave.survey(games=[".167", [2, 5, 7]], figures=True, up_to=10**5)
    assert scan.report()["digest"] == run.report()["tables"][0]["digest"] == rows[0]["digest"]
    assert (rows[0]["period"], rows[1]["period"], rows[1]["mask"]) == (None, 22, None)
    assert run.export("rare")[-1] == scan.report()["last_rare"] == 1303
    assert scan.report()["digest"] in run.bfile("rare", header=True)
    scan.verify()
    assert (scan.report()["checking"]["level"], scan.status()["state"]) == ("verified", "finished")
    assert "iframe" in scan._repr_html_() and scan.history()[-1]["event"] == "verified"
    assert run.remove(all=True) > 0
    with pytest.raises(mexwave.NeedsRunError):
        scan.report()


def test_notes_on_input_are_warnings_and_nothing_is_printed(tmp_path, capfd):
    (tmp_path / "moves").write_text("My moves\n2\n5\n")
    for call, words in [
        (lambda: mexwave.survey(games=["treblecross"], up_to=100), "strip"),
        (lambda: mexwave.survey(games=["odd ones: 1,3"]), "taken for a label"),
        (lambda: mexwave.nim_values(9, take=f"@{tmp_path / 'moves'}"), "taken for a title"),
    ]:
        with pytest.warns(UserWarning, match=words) as caught:
            call()
        assert caught[0].filename == __file__
    assert capfd.readouterr() == ("", "")


def test_an_all_but_game_has_a_saltus_and_values_past_16_bits(tmp_path):
    assert mexwave.period(take="all-but:2,3,6,8") == (9, 42, 3)
    assert (mexwave.period(take=[1, 2]), mexwave.period(take=[1, 2]).saltus) == ((3, 0), 0)
    assert [row.saltus for row in mexwave.survey(games=["all-but:2,3", "kayles"])] == [2, 0]
    for dir in (None, tmp_path):
        narrow, wide = (mexwave.nim_values(n, take="all-but:2,3", dir=dir) for n in (131_071, 200_000))
        assert (narrow.dtype.itemsize, wide.dtype.itemsize) == (2, 8)
        assert (wide[:131_072] == narrow).all() and (wide[4:] == wide[:-4] + 2).all()
    assert mexwave.nim_values(70_000, take="all")[-1] == 70_000
    assert [move.leave for move in mexwave.winning_moves(2**64 - 1, take="all-but:2,3")] == [(2,), ()]


def test_a_sum_of_different_games():
    answer = mexwave.solve_sum([("kayles", 7), ("squares", 10), (lambda k: k * k, 12)])
    assert answer == (True, [2, 0, 0], [(0, 1, (3, 3)), (0, 2, (1, 4)), (1, 1, (9,))])
    assert mexwave.solve_sum([]) == (False, [], [])


def test_a_run_plots_its_tables(tmp_path):
    picture = ElementTree.fromstring(mexwave.solve(nim_values=100, dir=tmp_path).svg("nim-values", 50, start=11))
    assert picture.find("{http://www.w3.org/2000/svg}path").get("d").count("M") == 40

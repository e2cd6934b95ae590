"""Long calls, run directories and the command."""

import json
import multiprocessing
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import mexwave

COMMAND = Path(sys.executable).with_name("mexwave")


def test_ctrl_c_stops_a_call_while_other_threads_run_and_the_same_call_resumes(tmp_path):
    def interrupt():
        # It can only get here if the call has released the GIL.
        while not any(entry.stat().st_size > 50_000 for entry in tmp_path.glob("store/*.table")):
            time.sleep(0.01)
        os.kill(os.getpid(), signal.SIGINT)

    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        mexwave.nim_values(2**24, code=".06", dir=tmp_path)
    run = mexwave.Run(tmp_path)
    assert run.status()["state"] == "stopped" and "has not finished" in run._repr_html_()
    with pytest.raises(mexwave.NeedsRunError, match="has not finished") as refused:
        run.nim_values()
    kept = run.nim_values(int(re.findall(r"\bn=(\d+)", str(refused.value))[0]))
    assert len(kept) > 20_000 and (kept[:20_000] == mexwave.nim_values(19_999, code=".06")).all()

    def stop(share):
        raise ZeroDivisionError(share)

    with pytest.raises(ZeroDivisionError) as stopped:
        mexwave.nim_values(2**24, code=".06", dir=tmp_path, progress=stop)
    assert stopped.value.args[0] > 0
    assert [entry["event"] for entry in run.history()] == ["started", "stopped", "resumed", "stopped"]


def test_progress_rises_to_one(capsys):
    shares = []
    mexwave.winner_square_game(2**26, progress=shares.append)
    assert len(shares) > 1 and shares == sorted(shares) and shares[-1] == 1
    mexwave.nim_values(5, progress=True)
    assert capsys.readouterr().err.endswith("100.0%\n")


def test_a_run_reads_what_a_cluster_stored(tmp_path):
    job = ["--board", "100", "--nim-values", "1000", "--listen", "127.0.0.1:0", "--json"]
    with subprocess.Popen([COMMAND, "coordinator", *job], cwd=tmp_path, stdout=subprocess.PIPE) as coordinator:
        worker = [COMMAND, "worker", "--join", "mexwave-run/join", "--name", '"><script>', "--give-up-after", "60"]
        subprocess.run(worker, cwd=tmp_path, check=True)
        printed = json.load(coordinator.stdout)
    run = mexwave.Run(tmp_path / "mexwave-run")
    assert run.report() == printed and run.jobs() == ["--board 100 --nim-values 1000"]
    assert run.export("w")[[0, 4, 99]].tolist() == [1, 8, 31395]
    assert run.cold_heaps(7).tolist() == [0, 2, 5, 7]
    assert "value=&quot;31395&quot;" in run._repr_html_() and "<script>" not in run._repr_html_() + run.html()
    run.verify()
    assert run.report()["checking"]["level"] == "verified"
    assert mexwave.solve(stones=9, dir=run.dir).report()["stones"]["cold_count"] == 4
    assert mexwave.Run(run.dir, run.job).report()["flip"]["board_value"] == printed["flip"]["board_value"]


def test_damage_is_an_exception_or_once_repaired_a_warning(tmp_path):
    expected = mexwave.nim_values(5000, dir=tmp_path)
    (tmp_path / "store/nim-squares.table").write_bytes(b"rubbish")
    with pytest.raises(mexwave.MexwaveError, match="damaged"):
        mexwave.Run(tmp_path).nim_values()
    with pytest.warns(RuntimeWarning, match="damaged"):
        assert (mexwave.nim_values(5000, dir=tmp_path) == expected).all()


def test_the_command_has_its_exit_statuses_and_stops_at_ctrl_c(tmp_path):
    assert subprocess.check_output([COMMAND, "--version"], text=True) == f"mexwave {mexwave.__version__}\n"
    assert subprocess.run([sys.executable, "-m", "mexwave", "report"], cwd=tmp_path).returncode == 4
    with subprocess.Popen([COMMAND, "run", "1e8"], cwd=tmp_path) as process:
        while not (tmp_path / "mexwave-run/store").exists() and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(signal.SIGINT)
    assert process.returncode == 130


def test_threads_that_survey_in_one_directory_get_their_own_rows(tmp_path):
    sizes = list(range(3, 11)) * 2
    with ThreadPoolExecutor(8) as pool:
        for batch in (sizes[:8], sizes[8:]):
            rows = pool.map(lambda largest: mexwave.survey(largest=largest, dir=tmp_path), batch)
            assert [len(found) for found in rows] == [2 ** (largest - 1) for largest in batch]


def test_a_run_can_be_pickled(tmp_path):
    first = mexwave.solve(stones=9, dir=tmp_path)
    mexwave.solve(stones=99, dir=tmp_path)
    assert pickle.loads(pickle.dumps(first)).report() == first.report()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_or_a_change_of_directory_during_a_call_does_no_harm(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "elsewhere").mkdir()
    children = []

    def meddle(share):
        if not children:
            assert share < 1
            os.chdir("elsewhere")
            children.append(multiprocessing.get_context("fork").Process(target=time.sleep, args=(60,)))
            children[0].start()

    try:
        run = mexwave.solve(stones=2**26, dir="run", threads=1, progress=meddle)
        assert (
            run.dir == tmp_path / "run" and mexwave.solve(stones=9, dir=run.dir).report()["stones"]["cold_count"] == 4
        )
    finally:
        for child in children:
            child.kill()


def stop_once_begun(share):
    if share > 0:
        raise ZeroDivisionError(share)


def test_a_survey_that_is_being_written_is_a_failure_and_one_that_was_stopped_has_all_its_rows(tmp_path):
    family = {"moves": 3, "largest_up_to": 110, "threads": 1}

    def meddle(share):
        with pytest.raises(mexwave.MexwaveError, match="is writing this survey") as busy:
            mexwave.survey(**family, dir=tmp_path)
        assert not isinstance(busy.value, ValueError)
        stop_once_begun(share)

    with pytest.raises(ZeroDivisionError):
        mexwave.survey(**family, dir=tmp_path, progress=meddle)
    (draft,) = tmp_path.glob("*.partial")
    assert draft.stat().st_size > 0
    assert mexwave.survey(**family, dir=tmp_path) == mexwave.survey(**family)


def test_a_remedy_is_a_call_that_works_and_names_no_flag(tmp_path):
    directory = tmp_path / 'a "quoted" name'
    mexwave.solve(board=(30, 20), widths="cubes", stones=99, take=[2, 5, 7], dir=directory)
    run = mexwave.Run(directory)
    run.remove()
    failing = [run.report, mexwave.Scan(".167", directory).report, run.remove]
    messages = []
    for call in failing:
        with pytest.raises((mexwave.NeedsRunError, ValueError)) as refused:
            call()
        messages.append(str(refused.value))
    assert not any(re.search(r"\s--\w", message) for message in messages), messages
    remedy = re.findall("`(.*)`", messages[0])[0]
    assert eval(remedy).job == run.job and run.report()["stones"]["max_heap"] == 99

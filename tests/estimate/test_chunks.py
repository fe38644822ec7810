import multiprocessing
import sys
import threading
from concurrent.futures import ProcessPoolExecutor

import pytest
from pandas.testing import assert_frame_equal

import teladi_sim
from teladi_sim.estimate import progress
from teladi_sim.estimate.chunks import Job, run_chunks
from teladi_sim.estimate.sampling import Sampling


def first_number(trials, rng):
    return trials, int(rng.integers(2**62))


def chunks_of(keys, trials=10, seed=1, workers=1, executor=None):
    jobs = [Job(key, first_number, 3) for key in keys]
    run = run_chunks(jobs, Sampling(trials, seed, workers, executor))
    return [(job.key, *result) for job, result in run]


def test_chunks_come_in_order_and_add_up_to_the_trials():
    sizes = [(key, trials) for key, trials, _ in chunks_of("ab")]
    assert sizes == [(key, trials) for key in "ab" for trials in (3, 3, 3, 1)]


def test_every_chunk_key_and_seed_has_a_stream_of_its_own():
    numbers = [number for seed in (1, 2) for *_, number in chunks_of("ab", seed=seed)]
    assert len(set(numbers)) == 16


def test_a_job_does_not_depend_on_what_else_is_in_the_run():
    assert chunks_of("ab")[4:] == chunks_of("b")


@pytest.mark.parametrize("workers", [2, 7])
def test_chunks_do_not_depend_on_the_workers(workers):
    assert chunks_of("ab", 200, workers=workers) == chunks_of("ab", 200)


def test_same_seed_same_table_for_any_workers():
    one, three = (teladi_sim.roll("3d6", trials=1.5e8, seed=5, workers=n) for n in (1, 3))
    assert_frame_equal(one, three, check_exact=True)


def test_the_seed_is_fixed_by_default_and_matters():
    first, again, other = (teladi_sim.roll("3d6", trials=1e4, **k) for k in ({}, {}, {"seed": 1}))
    assert first.equals(again)
    assert not first.equals(other)


def test_workers_really_run_at_once():
    both = threading.Barrier(2, timeout=30)
    job = Job("meet", lambda trials, rng: both.wait(), 1)
    assert sorted(place for _, place in run_chunks([job], Sampling(2, 1, 2))) == [0, 1]


def test_any_executor_will_do():
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as processes:
        remote = teladi_sim.vote([5], [0, 0], trials=1000, executor=processes)
    assert remote.equals(teladi_sim.vote([5], [0, 0], trials=1000))


def test_leaving_early_starts_no_more_than_the_few_that_were_queued():
    started = []
    run = run_chunks([Job("a", lambda *_: started.append(1), 1)], Sampling(10**12, 1, 2))
    next(run)
    run.close()
    assert len(started) <= 10


def test_an_error_in_a_worker_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(run_chunks([Job("a", lambda trials, _: trials / 0, 1)], Sampling(100, 1, 2)))


@pytest.mark.parametrize(("show", "shown"), [(True, True), (False, False), (None, False)])
def test_progress_goes_to_standard_error_when_asked(show, shown, monkeypatch, capsys):
    monkeypatch.setattr(progress, "_PATIENCE", -1)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    list(run_chunks([Job("a", first_number, 1)], Sampling(4, 1, 1, progress=show)))
    output = capsys.readouterr()
    assert (output.out, "1/4" in output.err) == ("", shown)


def test_a_short_run_shows_no_bar(capsys):
    list(run_chunks([Job("a", first_number, 1)], Sampling(4, 1, 1, progress=True)))
    assert capsys.readouterr().err == ""


def test_a_misspelt_keyword_is_not_swallowed():
    with pytest.raises(TypeError, match="'trails'"):
        teladi_sim.roll("1d6", trails=5)

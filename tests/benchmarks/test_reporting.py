import click
import pytest

from benchmarks import tables
from benchmarks.claims import claims
from benchmarks.report import plot_points
from benchmarks.results import Results
from benchmarks.run import choose
from benchmarks.systems import System, all_systems


def system(name, **options):
    family, backend, precision = name.split("/")
    runner = "ours.x" if backend == "natcat" else "peers.x"
    return System(family, runner, family, backend, precision, **options)


@pytest.fixture
def results():
    timings = {
        system("mini-natcat/natcat/float32"): (300, 0.003),
        system("mini-natcat/natcat/int8", default=True): (500, 0.002),
        system("e5-natcat/natcat/float32", default=True): (27, 0.05),
        system("e5-natcat/natcat/int8"): (90, 0.01),
        system("e5-small-v2/onnx/float32"): (70, 0.02),
        system("e5-small-v2/openvino/int8"): (200, 0.01),
        system("e5-base-v2/onnx/float32"): (20, 0.04),
        system("e5-base-v2/openvino/float32"): (30, 0.06),
        system("e5-base-v2/openvino/bfloat16"): (60, 0.02),
    }
    made = Results(list(timings))
    rest = {"batch_size": 8, "spread": 0, "repeats": 3, "first_answer": 1, "memory": 1e9}
    for one, (rate, latency) in timings.items():
        made.jobs[f"speed/{one.name}"] = {"rate": rate, "latency": latency, **rest}
    made.jobs["accuracy/mini-natcat/natcat/int8"] = {"100": 0.66, "1000": 0.64}
    made.jobs["accuracy/e5-small-v2/onnx/float32"] = {"100": 0.61, "1000": 0.63}
    made.jobs["accuracy/e5-small-v2/openvino/int8"] = {"1000": 0.60}
    return made


def test_our_default_meets_the_peer_that_is_best_at_each_measure(results):
    speed, gap, bart, _, batches, one_text, *_ = claims(results)
    assert (speed.measured, speed.met) == (2.5, True)
    assert gap.measured == pytest.approx(4) and "+1.0 against its most accurate" in gap.note
    assert (batches.measured, batches.met) == (0.9, False) and "3.00× in int8" in batches.note
    assert one_text.measured == pytest.approx(0.8) and "onnx float32" in one_text.note
    assert bart.measured is bart.met is None


def test_a_borrowed_accuracy_says_whose_it_is(results):
    (row,) = (line for line in tables.markdown(results).splitlines() if "openvino int8 ★" in line)
    assert "(61.0, float32)" in row and " 60.0 " in row
    assert [point[:2] for point in plot_points(results)] == [
        ("mini-natcat", 500),
        ("e5-small-v2", 200),
    ]


def test_a_stopped_run_continues_and_is_no_longer_one_run(tmp_path):
    path, names = tmp_path / "results.json", ["accuracy/a", "speed/a", "speed/b"]
    results = Results.open(path, [])
    results.plan(names, ["options"])
    results.record("accuracy/a", {}, "Sunday")
    results.record("speed/a", {}, "Monday")
    results.save(path)
    assert "one run" in tables.provenance(results)

    results = Results.open(path, [])
    results.plan(names, ["options"])
    assert results.pending == ["speed/b"]
    results.record("speed/b", {}, "Tuesday")
    assert "2 runs" in tables.provenance(results)

    results.plan(["speed/b"], ["options"])
    assert results.pending == ["speed/b"] and list(results.jobs) == names[:2]


def test_jobs_are_chosen_by_part_of_their_name():
    names = ["speed/a", "varied/a", "speed/b"]
    assert choose(names, ()) == names and choose(names, ("/a",)) == names[:2]
    with pytest.raises(click.UsageError, match="Received: z"):
        choose(names, ("a", "z"))


def test_each_zoo_model_has_one_default_set_up():
    ours = [one for one in all_systems() if one.backend == "natcat"]
    defaults = [one.family for one in ours if one.default]
    assert "e5-natcat" in defaults and sorted(defaults) == sorted({one.family for one in ours})

"""Evaluations on threads, processes and executors."""

import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import starling as st

BOX = [(-5, 5)] * 2


@pytest.mark.parametrize("executor", ["threads", ThreadPoolExecutor(3)])
def test_no_worker_waits_for_a_slow_one(executor):
    others_done = threading.Event()

    def fitness(x, context):
        if context.job_id == 0:
            assert others_done.wait(60)
        if context.job_id == 150:
            others_done.set()
        return x @ x

    r = st.minimize(fitness, BOX, context=True, workers=3, executor=executor, max_evaluations=300)
    assert (r.failures + r.excused, r.value) == (0, pytest.approx(0, abs=1e-6))


def test_a_thread_keeps_its_local_state():
    local, made = threading.local(), []

    def fitness(x):
        if not hasattr(local, "model"):
            local.model = made.append(1)
        time.sleep(0.001)
        return x @ x

    st.minimize(fitness, BOX, workers=3, executor="threads", max_evaluations=100)
    assert len(made) <= 3


def test_processes_take_a_closure_and_outlive_their_deaths(tmp_path):
    parent = os.getpid()

    def fitness(p, context):
        assert os.getpid() != parent
        if context.job_id == 5:
            os.kill(os.getpid(), signal.SIGKILL)
        if context.job_id == 9:
            os._exit(3)
        return (p["a"] - 2) ** 2

    r = st.minimize(fitness, {"a": (-5, 5)}, context=True, workers=2, max_evaluations=60, journal=tmp_path / "j")
    assert r.parameters["a"] == pytest.approx(2)
    assert "died (Killed)" in (tmp_path / "j").read_text()
    assert "died (status 3)" in (tmp_path / "j").read_text()
    assert multiprocessing.active_children() == []


def test_a_timeout_kills_the_evaluation_and_what_it_started(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    reader = os.open(tmp_path / "fifo", os.O_RDONLY | os.O_NONBLOCK)

    def fitness(x):
        if x[0] == 5:
            with (tmp_path / "fifo").open("w") as held:
                subprocess.run(["sh", "-c", "echo; exec sleep 1000"], stdout=held)
        return x @ x

    r = st.minimize(fitness, BOX, timeout=2, executor="processes", starts=[5, 5], max_evaluations=4)
    assert (r.failures, r.first_failure[:19]) == (1, "timed out after 2 s")
    os.set_blocking(reader, True)
    assert os.read(reader, 9) + os.read(reader, 9) == b"\n"  # the second read ends once no writer is left


def test_an_exception_comes_from_a_process_with_its_traceback():
    def misspelt(x):
        raise KeyError("mass")

    class Unpicklable(Exception):
        def __init__(self, a, b):
            super().__init__(f"{a} and {b}")

    def odd(x):
        raise Unpicklable(1, 2)

    with pytest.raises(KeyError, match="mass") as caught:
        st.minimize(misspelt, BOX, workers=2, max_evaluations=10)
    assert "in misspelt" in str(caught.value.__cause__)
    with pytest.raises(RuntimeError, match="Unpicklable: 1 and 2"):
        st.minimize(odd, BOX, workers=1, executor="processes", max_evaluations=10)
    lock = threading.Lock()
    with pytest.raises(TypeError, match="cannot be sent to another process.*lock"):
        st.minimize(lambda x: lock.locked(), BOX, workers=2)


def dies_later(x, context):
    return os._exit(1) if context.job_id == 20 else x @ x


def test_a_broken_executor_ends_the_run_with_its_best(caplog):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        r = st.minimize(dies_later, BOX, context=True, workers=1, executor=executor)
    assert (r.reason, r.evaluations - r.failures, r.value) == ("requested", 20, r.x @ r.x)
    assert "takes no more jobs" in caplog.text


def test_a_script_without_a_main_guard_is_told_of_it(script):
    ended = script("st.minimize(sum, [(0, 1)], workers=2)")
    assert ended.returncode == 1
    assert "with the run under `if __name__" in ended.stderr


def test_processes_need_no_cloudpickle_for_a_function_in_a_file(script):
    ended = script("""
        sys.modules["cloudpickle"] = None
        def cost(x): return abs(x[0] - 0.5)
        if __name__ == "__main__":
            print(st.minimize(cost, [(0, 1)], workers=2, target=1e-3).reason)
            st.minimize(lambda x: 0, [(0, 1)], workers=2)
    """)
    assert ended.stdout == "target\n"
    assert "pip install cloudpickle" in ended.stderr


@pytest.mark.parametrize("blocked", ["", "sys.modules['cloudpickle'] = None"])
def test_processes_have_the_variables_that_were_set_at_run_time(tmp_path, blocked):
    (tmp_path / "late.py").write_text("W = 0")
    (tmp_path / "model.py").write_text(
        "import threading\nT, TABLE, LOCK = 0, {'u': 0}, threading.Lock()\nclass Settings:\n    v = 0\n"
        "def miss(a):\n    import late\n    with LOCK:\n        return a - T - TABLE['u'] - Settings.v - late.W"
    )
    (tmp_path / "run.py").write_text(
        f"import sys\n{blocked}\nimport model, starling\nS = 0\n"
        "def loss(x):\n    return (model.miss(x[0]) - S) ** 2\n"
        "if __name__ == '__main__':\n    import late\n"
        "    model.T, model.TABLE['u'], model.Settings.v, late.W, S = 1, 2, 4, 8, 16\n"
        "    print(starling.minimize(loss, [(-50, 50)], max_evaluations=60, workers=2).x[0])"
    )
    found = subprocess.run([sys.executable, "run.py"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert float(found) == pytest.approx(31, abs=1e-3)


@pytest.mark.parametrize("use", ["SHIFT", "SHIFT == 5"])
@pytest.mark.parametrize("value", ["threading.Lock()", "Unloadable()"])
def test_an_assignment_that_cannot_be_sent_fails_only_a_fitness_that_uses_it(value, use, tmp_path):
    (tmp_path / "model.py").write_text(
        "import threading\nSHIFT, LOCK = None, threading.Lock()\n"
        "class Unloadable:\n    def __reduce__(self): return int, ('x',)\n"
        "def plain(x):\n    with LOCK: return (x[0] - 1) ** 2\n"
        f"def shifted(x): return plain(x - 5 if {use} else x)"
    )
    (tmp_path / "run.py").write_text(
        f"import model, starling\nif __name__ == '__main__':\n    model.SHIFT = model.{value}\n"
        "    for loss in model.plain, model.shifted:\n"
        "        print(starling.minimize(loss, [(-9, 9)], max_evaluations=60, executor='processes').x[0])"
    )
    run = subprocess.run([sys.executable, "run.py"], cwd=tmp_path, capture_output=True, text=True, check=False)
    assert float(run.stdout) == pytest.approx(1, abs=1e-3)
    assert "TypeError: model.SHIFT was assigned a value that a worker process cannot get" in run.stderr


def test_processes_keep_what_each_import_makes_anew_and_what_objects_share(tmp_path):
    (tmp_path / "model.py").write_text(
        "import os, types, numpy\nPID, AUTO, BUFFER = os.getpid(), object(), numpy.zeros(9)\nHEAD = BUFFER[:2]\n"
        "TABLE = {'dt': AUTO, 'names': set('abcdef'), 'u': 0}\nCONFIG = types.SimpleNamespace(k=0)\n"
        "DEFAULT = CURRENT = [0]\nFAST = object()\nMODE = AUTO\n"
        "def loss(x, config=CONFIG):\n    assert PID == os.getpid() and TABLE['dt'] is AUTO and DEFAULT == [0]\n"
        "    assert MODE is FAST\n"
        "    return (x[0] - config.k - TABLE['u'] - HEAD[0] - CURRENT[0]) ** 2"
    )
    (tmp_path / "run.py").write_text(
        "import model, starling\nif __name__ == '__main__':\n"
        "    model.CONFIG.k, model.TABLE['u'], model.BUFFER[0], model.CURRENT = 1, 2, 4, [8]\n"
        "    model.MODE = model.FAST\n"
        "    print(starling.minimize(model.loss, [(-50, 50)], max_evaluations=60, executor='processes').x[0])"
    )
    found = subprocess.run([sys.executable, "run.py"], cwd=tmp_path, capture_output=True, check=True).stdout
    assert float(found) == pytest.approx(15, abs=1e-3)

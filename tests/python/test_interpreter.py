"""Signals, forks and exits. Each call that is interrupted would otherwise outlast the test's patience."""

import pytest

# A thread prints the line, which also shows that the call has let go of the interpreter's lock.
ANNOUNCE = "threading.Timer(0.7, print).start()"
ENDLESS = {
    "query": "tree.query(x, p=3)",
    "count": "tree.count_neighbors(tree, [6, 7, 8], p=3)",
    "fit": "st.GraphClusterer(basis='graph').fit(np.random.default_rng(0).random((2_000_000, 50), 'f4'))",
    "fitness": "st.minimize(lambda x: time.sleep(1000), [(0, 1)])",
    "threads": "st.minimize(lambda x: time.sleep(0.1) or 1, [(0, 1)], workers=3, executor='threads')",
    "processes": "st.minimize(lambda x: time.sleep(1000), [(0, 1)], workers=2)",
    "outage": "st.minimize(lambda x, c: 1 / (c.job_id < 9), [(0, 1)], context=True, max_outage=1000)",
    "nested": "st.minimize(lambda _: tree.query(x, p=3), [(0, 1)])",
}


@pytest.mark.parametrize("call", ENDLESS)
def test_ctrl_c_ends_a_call_and_the_next_works(call, script):
    ended = script(
        f"""
        if __name__ == "__main__":
            x = np.random.default_rng(0).random((100_000, 50))
            tree = st.KDTree(x)
            {ANNOUNCE}
            try:
                {ENDLESS[call]}
            except KeyboardInterrupt:
                print("interrupted", tree.query(x[5])[1], st.minimize(sum, [(0, 1)], max_evaluations=9).evaluations)
        """,
        interrupt=True,
    )
    assert (ended.returncode, ended.stdout) == (0, "interrupted 5 9\n"), ended.stderr
    assert "Traceback" not in ended.stderr


@pytest.mark.parametrize("workers", [1, 3])
def test_what_ctrl_c_has_cut_short_is_not_recorded(workers, script):
    ended = script(f"""
        pressed = threading.Event()
        def fitness(x, context):
            if context.job_id < 6:
                return x[0]
            try:
                if context.worker == 0:
                    signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                pressed.set()
            pressed.wait()
            return -99
        try:
            st.minimize(fitness, [(0, 1)], context=True, workers={workers}, executor="threads", journal="j.csv")
        except KeyboardInterrupt as error:
            print(error.result.failures, error.result.value >= 0, ",-99," in open("j.csv").read())
    """)
    assert ended.stdout == "0 True False\n", ended.stderr


def test_a_handler_that_raises_nothing_lets_the_query_finish(script):
    ended = script("""
        x = np.random.default_rng(0).random((3000, 30))
        signal.signal(signal.SIGINT, lambda *_: print("handled"))
        tree = st.KDTree(x)
        threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
        assert (tree.query(x[:200], 2, p=3)[1][:, 0] == np.arange(200)).all()
    """)
    assert (ended.returncode, ended.stdout) == (0, "handled\n"), ended.stderr


def test_a_fork_after_threaded_work_does_not_deadlock(script):
    ended = script("""
        x = np.random.default_rng(0).random((100_000, 3))
        ask = lambda: st.KDTree(x, workers=3).query(x, 3, workers=3)[1].sum()
        expected = ask()
        if (child := os.fork()) == 0:
            signal.alarm(100)
            os._exit(int(ask() != expected))
        print(os.waitpid(child, 0)[1], ask() == expected)
    """)
    assert ended.stdout == "0 True\n", ended.stderr


def test_daemon_threads_in_the_library_do_not_crash_the_exit(script):
    ended = script("""
        x = np.random.default_rng(0).random((1000, 3))
        def query():
            while True: st.KDTree(x).query(x)
        def optimize():
            st.minimize(sum, [(0, 1)], max_evaluations=10**12, workers=2, executor="threads", progress=True)
        for work in (query, optimize): threading.Thread(target=work, daemon=True).start()
        time.sleep(0.5)
    """)
    assert ended.returncode == 0, ended.stderr


def test_only_numpy_is_needed(script):
    ended = script("""
        print(sorted({"sklearn", "scipy", "pandas", "matplotlib"} & set(sys.modules)))
        sys.modules["sklearn"] = None
        from starling import *
        st.GraphClassifier
    """)
    assert ended.stdout == "[]\n"
    assert "starling.GraphClassifier needs scikit-learn; run: pip install scikit-learn" in ended.stderr

import os
import signal
import subprocess
import sys
import textwrap

import pytest

os.environ["MPLBACKEND"] = "agg"
signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job ignores it, and so would children


@pytest.fixture
def script(tmp_path):
    """Runs code as a file of its own. With `interrupt`, it gets Ctrl-C once it has printed a line."""

    def run(code, interrupt=False):
        path = tmp_path / "script.py"
        path.write_text(
            "import os, signal, sys, threading, time\nimport numpy as np\nimport starling as st\n"
            + textwrap.dedent(code)
        )
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, "cwd": tmp_path}
        with subprocess.Popen([sys.executable, "-Bu", path], start_new_session=True, **pipes) as child:
            try:
                if interrupt:
                    child.stdout.readline()
                    os.killpg(child.pid, signal.SIGINT)
                out, err = child.communicate(timeout=120)
            finally:
                child.kill()
        return subprocess.CompletedProcess(path, child.returncode, out, err)

    return run

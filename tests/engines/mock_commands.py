"""A BOINC server's `create_work` and `mysql`, over SQLite. Run as: mock_commands.py PROJECT RELEASE COMMAND ..."""

import re
import shutil
import sqlite3
import sys
from pathlib import Path
from xml.etree import ElementTree

LIMITS = ["min_quorum", "target_nresults", "max_error_results", "max_total_results", "max_success_results"]
DEFAULT_LIMITS = {"1.4": [2, 2, 3, 10, 6], "1.6": [1, 1, 1, 1, 1]}
DEFAULTS = {
    "rsc_fpops_est": 3.6e12,
    "rsc_fpops_bound": 8.64e13,
    "rsc_memory_bound": 5e8,
    "rsc_disk_bound": 1e9,
    "delay_bound": 7 * 86400,
}
SCHEMA = f"""create table workunit (id integer primary key, name unique, canonical_resultid default 0,
                                    {", ".join([*LIMITS, *DEFAULTS])});
             create table result (id integer primary key, workunitid, hostid);"""


def setting(project, key):
    return ElementTree.parse(project / "config.xml").findtext(f"config/{key}").strip()


def connect(project):
    if (project / "database_is_down").exists():
        sys.exit("cannot connect to the server")
    return sqlite3.connect(project / "database", timeout=60)


def create_work(project, release, *words):
    (project / "arguments").write_text(" ".join(words))
    assert words[-1] == "--stdin"
    flags = {flag.removeprefix("--"): value for flag, value in zip(words[:-1:2], words[1::2], strict=True)}
    defaults = dict(zip(LIMITS, DEFAULT_LIMITS[release], strict=True)) | DEFAULTS
    unit = {key: float(flags.get(key, value)) for key, value in defaults.items()}
    assert unit["target_nresults"] <= unit["max_success_results"] <= unit["max_total_results"]
    assert unit["max_error_results"] <= unit["max_total_results"]
    assert Path(f"templates/{flags['appname']}_in").exists()
    download = Path(setting(project, "download_dir"))
    with connect(project) as database:
        for flag, name, file in map(str.split, sys.stdin):
            assert flag == "--wu_name"
            shutil.copy(download / file, download / "3f" / file)
            database.execute(
                f"insert into workunit (name, {', '.join(unit)}) values (?{', ?' * len(unit)})", [name, *unit.values()]
            )


def mysql(project, _, option_file, *words):
    text = Path(option_file.removeprefix("--defaults-file=")).read_text()
    given = {key: re.sub(r"\\(.)", r"\1", value) for key, value in re.findall(r'(\w+)="((?:[^"\\]|\\.)*)"\n', text)}
    login = [f"{given['host']}:{given['port']}", given["user"], given["password"], given["database"]]
    if login != [setting(project, f"db_{key}") for key in ["host", "user", "passwd", "name"]]:
        sys.exit("access denied")
    for row in connect(project).execute(words[words.index("-e") + 1]):
        print(*("NULL" if cell is None else cell for cell in row), sep="\t")


if __name__ == "__main__":
    {"create_work": create_work, "mysql": mysql}[sys.argv[3]](Path(sys.argv[1]), sys.argv[2], *sys.argv[4:])

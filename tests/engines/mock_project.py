"""As much of a BOINC server as its client and Starling's work generator need: a scheduler, files, and the commands."""

import contextlib
import hashlib
import http.server
import os
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
import threading
from pathlib import Path
from xml.sax.saxutils import escape

import mock_commands

MANUAL = Path(__file__).parents[2] / "docs/asyncopt/boinc.md"
PASSWORD = """a&b <c>  "d" \\n #'$e"""


def element(tag, text):
    return re.search(f"<{tag}>(.*?)</{tag}>", text, re.DOTALL)[1]


class Project:
    """Of release 1.4, or of 1.6, which in all that is here behaves as the development branch does."""

    def __init__(self, folder, release="1.6"):
        self.folder = folder
        self.release = release
        self.handed_out = 0
        self.reports = []
        self.download = folder / "files for hosts"
        self.path = f"{folder / 'bin'}:{os.environ['PATH']}"
        for part in ["bin", "templates", self.download / "3f", "upload", "tmp"]:
            (folder / part).mkdir(parents=True)
        for name in ["create_work", "mysql"]:
            command = shlex.join([sys.executable, "-BS", mock_commands.__file__, str(folder), release, name])
            (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {command} "$@"\n')
            (folder / "bin" / name).chmod(0o755)
        self.configure("\n".join(re.findall("<daemon>.*</daemon>", MANUAL.read_text())))
        for statement in mock_commands.SCHEMA.split(";"):
            self.query(statement)

    def configure(self, daemons):
        settings = {"db_name": "mock", "db_host": "db:3307", "db_user": "ops", "db_passwd": PASSWORD}
        settings["download_dir"] = str(self.download)
        config = "".join(f"<{key}>\n  {escape(value)}\n</{key}>\n" for key, value in settings.items())
        (self.folder / "config.xml").write_text(f"<boinc><config>{config}</config><daemons>{daemons}</daemons></boinc>")

    def query(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.folder / "database", timeout=60)) as database, database:
            database.row_factory = sqlite3.Row
            return database.execute(statement, values).fetchall()

    def units(self):
        """The names of those that have been created."""
        return [row["name"] for row in self.query("select name from workunit order by id")]

    def unit(self, name):
        return self.query("select * from workunit where name = ?", name)[0]

    def input_of(self, name):
        return self.download / "3f" / name

    def add_result(self, name, host):
        """Gives its number, which is no unit's."""
        number = 1000 + len(self.query("select id from result"))
        self.query("insert into result values (?, ?, ?)", number, self.unit(name)["id"], host)
        return number

    def script_command(self, name, output=None, host=1):
        """What script_assimilator gives the shell for a unit: with its output's path, or without for a failed one."""
        unit = self.unit(name)
        daemon = shlex.split(re.search("script_assimilator[^<]*", (self.folder / "config.xml").read_text())[0])
        script, *words = daemon[daemon.index("--script") + 1].split()
        if output is None:
            tail = unit["id"] if self.release == "1.4" else f"{name} {unit['id']} 0"
            return f"../bin/{script} --error 8 {tail}"
        self.query("update workunit set canonical_resultid = ? where name = ?", self.add_result(name, host), name)
        upload = self.folder / "upload" / f"{name}_0_r7_0"
        if output.exists():
            shutil.copy(output, upload)
        known = {"wu_id": str(unit["id"]), "files": f"../upload/{upload.name}"}
        # Release 1.4 knows no word for a unit's name or its result, and 1.6 recognises none that is spelt out.
        passed = known if not words else [word for word in words if word in known and self.release == "1.4"]
        return " ".join([f"../bin/{script}", *(known[word] for word in passed)])

    def assimilate(self, name, output=None, host=1):
        """The real daemon ends if the script fails."""
        command = self.script_command(name, output, host)
        subprocess.run(command, shell=True, cwd=self.folder / "tmp", env={"PATH": self.path}, check=True, timeout=240)

    def miss_deadline(self, name, host):
        """Whether the unit is sent again; if not, it has failed."""
        self.add_result(name, host)
        unit = self.unit(name)
        again = len(self.query("select id from result where workunitid = ?", unit["id"])) < unit["max_total_results"]
        if not again:
            self.assimilate(name)
        return again

    def describe(self, name, url):
        data = self.input_of(name).read_bytes()
        unit = self.unit(name)
        bounds = "".join(f"<{key}>{unit[key]}</{key}>\n" for key in mock_commands.DEFAULTS if key.startswith("rsc_"))
        given = (self.folder / "templates/decay_in").read_text()
        made = element("output_template", (self.folder / "templates/decay_out").read_text())
        made = made.replace("<OUTFILE_0/>", f"{name}_0_0").replace(
            "<url><UPLOAD_URL/></url>", f"<upload_url>{url}upload</upload_url>"
        )
        return f"""<file_info>\n<name>{name}</name>\n<url>{url}download/{name}</url>
            <md5_cksum>{hashlib.md5(data).hexdigest()}</md5_cksum>\n<nbytes>{len(data)}</nbytes>\n</file_info>
            <workunit>\n<name>{name}</name>\n<app_name>decay</app_name>\n{bounds}
            <file_ref>\n<file_name>{name}</file_name>
            <open_name>{element("open_name", given)}</open_name>\n</file_ref>\n</workunit>
            """ + made.replace(
            "<result>",
            f"<result>\n<name>{name}_0</name>\n<wu_name>{name}</wu_name>\n"
            "<version_num>100</version_num>\n<report_deadline>4000000000</report_deadline>",
        )

    def schedule(self, request, url):
        reply = "<scheduler_reply>\n<project_name>mock</project_name>\n<hostid>1</hostid>\n"
        reply += (
            f"<master_url>{url}</master_url>\n<request_delay>1</request_delay>\n<next_rpc_delay>2</next_rpc_delay>\n"
        )
        for result in re.findall("<result>.*?</result>", request, re.DOTALL):
            name = element("name", result)
            assert element("exit_status", result) == "0", result
            self.reports.append(result)
            self.assimilate(name[:-2], self.folder / "upload" / f"{name}_0")
            reply += f"<result_ack>\n<name>{name}</name>\n</result_ack>\n"
        fresh = self.units()[self.handed_out :]
        self.handed_out += len(fresh)
        return reply + "".join(self.describe(name, url) for name in fresh) + "</scheduler_reply>\n"

    def upload(self, request):
        if "<file_upload>" in request:
            (self.folder / "upload" / Path(element("name", request)).name).write_text(request.partition("<data>\n")[2])
        return "<data_server_reply>\n<status>0</status>\n<file_size>0</file_size>\n</data_server_reply>\n"

    def serve(self):
        """Gives the running server, which listens on the loopback interface, and its address."""
        project = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def answer(self, text):
                self.send_response(200)
                self.send_header("Content-Length", str(len(text.encode())))
                self.send_header("Connection", "close")
                self.end_headers()
                self.wfile.write(text.encode())

            def do_GET(self):
                if self.path.startswith("/download/"):
                    self.answer(project.input_of(Path(self.path).name).read_text())
                else:
                    self.answer(f"<scheduler>{url}scheduler</scheduler>\n")

            def do_POST(self):
                request = self.rfile.read(int(self.headers["Content-Length"])).decode()
                self.answer(project.upload(request) if self.path == "/upload" else project.schedule(request, url))

            def log_message(self, *_):
                pass

        server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
        url = f"http://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        return server, url

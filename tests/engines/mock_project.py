"""As much of a BOINC server as its client and Starling's work generator need: a scheduler, files, and the commands."""

import hashlib
import http.server
import os
import re
import subprocess
import threading
from pathlib import Path

COMMANDS = {
    "stage_file": 'test $# = 1 && test -d "$1" && mv "$1"/* download/',
    "create_work": """test -f "templates/$2_in" && echo "$@" > arguments && cat >> work""",
    "mysql": """case "$*" in *'-h db -P 3307 -u ops -e select hostid from result where id = '*' mock') ;;
                *) exit 1 ;; esac
                test "$MYSQL_PWD" = word && cat ../host""",
}


def element(tag, text):
    return re.search(f"<{tag}>(.*?)</{tag}>", text, re.DOTALL)[1]


class Project:
    def __init__(self, folder):
        self.folder = folder
        self.handed_out = 0
        for part in ["bin", "templates", "download", "upload", "tmp"]:
            (folder / part).mkdir(parents=True)
        for name, script in COMMANDS.items():
            (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
            (folder / "bin" / name).chmod(0o755)
        settings = {"db_name": "mock", "db_host": "db:3307", "db_user": "ops", "db_passwd": "word"}
        (folder / "config.xml").write_text("".join(f"  <{key}>{value}</{key}>\n" for key, value in settings.items()))
        (folder / "work").touch()

    def units(self):
        """The names of those that have been created."""
        lines = [line.split() for line in (self.folder / "work").read_text().split("\n")[:-1]]
        assert all(flag == "--wu_name" and (self.folder / "download" / file).exists() for flag, _, file in lines)
        return [name for _, name, _ in lines]

    def assimilate(self, *arguments, host=1):
        """As script_assimilator does, from a folder beside bin."""
        (self.folder / "host").write_text(f"{host}\n")
        path = f"{self.folder / 'bin'}:{os.environ['PATH']}"
        subprocess.run(["../bin/decay_assimilate", *arguments], cwd=self.folder / "tmp", env={"PATH": path}, check=True)

    def describe(self, name, url):
        data = (self.folder / "download" / name).read_bytes()
        given = (self.folder / "templates/decay_in").read_text()
        made = element("output_template", (self.folder / "templates/decay_out").read_text())
        made = made.replace("<OUTFILE_0/>", f"{name}_0_0").replace(
            "<url><UPLOAD_URL/></url>", f"<upload_url>{url}upload</upload_url>"
        )
        return f"""<file_info>\n<name>{name}</name>\n<url>{url}download/{name}</url>
            <md5_cksum>{hashlib.md5(data).hexdigest()}</md5_cksum>\n<nbytes>{len(data)}</nbytes>\n</file_info>
            <workunit>\n<name>{name}</name>\n<app_name>decay</app_name>\n<rsc_fpops_est>1e9</rsc_fpops_est>
            <rsc_fpops_bound>1e15</rsc_fpops_bound>\n<rsc_memory_bound>1e8</rsc_memory_bound>
            <rsc_disk_bound>1e8</rsc_disk_bound>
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
            self.assimilate(name[:-2], "7", str(self.folder / "upload" / f"{name}_0"))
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
                    self.answer((project.folder / "download" / Path(self.path).name).read_text())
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

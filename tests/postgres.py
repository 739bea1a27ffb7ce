"""A real PostgreSQL server on loopback, in a folder of its own."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@dataclass
class Postgres:
    port: int
    crash_and_restart: Callable[[], None]

    def url(self, user="postgres", database="postgres", scheme="postgresql"):
        return f"{scheme}://{user}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        """The URL of an empty database."""
        import psycopg

        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(database=name)


def _program(name):
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}")) or [shutil.which(name)]
    assert found[-1], "the heavy tests need PostgreSQL: apt-get install postgresql"
    return found[-1]


@contextmanager
def running_postgres():
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory(prefix="tieout-postgres-") as folder:
        if user:
            shutil.chown(folder, user)

        def run(name, *arguments):
            command = [_program(name), "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        def start_or_restart(*how):
            run("pg_ctl", "--wait", "-l", f"{folder}/log", "-o", settings, *how)

        server = Postgres(free_port(), lambda: start_or_restart("--mode=immediate", "restart"))
        settings = f"-p {server.port} -k {folder} -h 127.0.0.1"
        run(
            "initdb", "--username=postgres", "--auth=trust", "--no-sync", "--locale=C", "-E", "UTF8"
        )
        start_or_restart("start")
        try:
            yield server
        finally:
            run("pg_ctl", "--mode=immediate", "stop")

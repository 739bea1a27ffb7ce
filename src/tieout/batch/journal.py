"""The results of finished shards, kept in a file so that an interrupted batch goes on."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic

from pydantic import TypeAdapter

from tieout._version import __version__
from tieout.batch.work import Job, R, Shard, Unread
from tieout.errors import InputError

_MARK = int.from_bytes(b"tieo")  # so that no other database is written to, or removed


class Journal(Generic[R]):
    """A shard is known by its runs and the job, so changed input or settings are done afresh."""

    def __init__(self, path: Path, job: Job[R]) -> None:
        self._path, self._salt = path, f"{__version__} {job.identity}".encode()
        self._results = TypeAdapter[R](job.result_type)
        self._unread = TypeAdapter(Unread)
        with self._explained():
            os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))  # it will hold answers
            self._database = sqlite3.connect(path, timeout=1)
            self._database.execute("PRAGMA locking_mode = EXCLUSIVE")
            if self._database.execute("PRAGMA application_id").fetchone() != (_MARK,):
                if path.stat().st_size:
                    raise sqlite3.DatabaseError("it is a database of another kind")
                self._database.execute(f"PRAGMA application_id = {_MARK}")
            self._database.executescript(
                "BEGIN EXCLUSIVE; CREATE TABLE IF NOT EXISTS results "
                "(shard TEXT, place INTEGER, unread INTEGER, result BLOB, "
                "PRIMARY KEY (shard, place)); COMMIT"
            )

    def key(self, number: int, shard: Shard) -> str:
        return f"{number} {hashlib.sha256(b''.join([self._salt, *shard])).hexdigest()}"

    def get(self, key: str) -> list[R | Unread]:
        """Empty unless the shard was finished."""
        with self._explained():
            query = "SELECT unread, result FROM results WHERE shard = ? ORDER BY place"
            return [
                (self._unread if unread else self._results).validate_json(result)
                for unread, result in self._database.execute(query, [key])
            ]

    def put(self, key: str, results: list[R | Unread]) -> None:
        rows = [
            (key, place, True, self._unread.dump_json(result))
            if isinstance(result, Unread)
            else (key, place, False, self._results.dump_json(result))
            for place, result in enumerate(results)
        ]
        with self._explained(), self._database:
            self._database.executemany("INSERT INTO results VALUES (?, ?, ?, ?)", rows)

    def close(self, *, finished: bool) -> None:
        self._database.close()
        if finished:
            self._path.unlink(missing_ok=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"{self._path}: cannot keep the batch's progress: {cause}") from None

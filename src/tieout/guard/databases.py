"""Connections that the database itself keeps from writing, and from reading files."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from os import PathLike, fspath
from pathlib import Path
from threading import Timer
from typing import Any, Protocol

from tieout.errors import GuardError
from tieout.extras import import_extra

Rows = tuple[Sequence[str], Sequence[Sequence[Any]]]

_DUCKDB_URL = "duckdb:///"
_DUCKDB_SETTINGS: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "lock_configuration": True,
}
_SQLITE_URL = re.compile(r"sqlite(?:\+\w+)?:///?([^?]*)")
_SQLITE_MARK = b"SQLite format 3\0"
_SQLITE_READS = (
    sqlite3.SQLITE_SELECT,
    sqlite3.SQLITE_READ,
    sqlite3.SQLITE_FUNCTION,
    sqlite3.SQLITE_RECURSIVE,
)
_POSTGRES_REACHES_FILES = """
    SELECT EXISTS (
        SELECT FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER') AND (rolsuper OR rolname
        IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')))
"""


class Database(Protocol):
    dialect: str
    placeholder: str  # what goes before the name of a parameter
    enforces_reading: bool

    def fetch(self, query: str, parameters: Mapping[str, Any], limit: int) -> Rows: ...


def open_database(database: str | PathLike[str], timeout: float) -> Database:
    location = fspath(database).removeprefix(_DUCKDB_URL)
    if url := _SQLITE_URL.match(location):
        return _SQLite(url[1], timeout)
    if "://" in location:
        return _Url(location, timeout)
    return _SQLite(location, timeout) if _is_sqlite(location) else _DuckDB(location, timeout)


def _is_sqlite(path: str) -> bool:
    try:
        with Path(path).open("rb") as file:
            return file.read(len(_SQLITE_MARK)) == _SQLITE_MARK
    except OSError:  # the first query reports it, as a failure of the source
        return False


class _DuckDB:
    dialect, placeholder, enforces_reading = "DuckDB", "$", True

    def __init__(self, path: str, timeout: float) -> None:
        self._path, self._timeout = str(Path(path).absolute()), timeout

    def fetch(self, query: str, parameters: Mapping[str, Any], limit: int) -> Rows:
        import duckdb

        with (
            duckdb.connect(self._path, read_only=True, config=_DUCKDB_SETTINGS) as connection,
            _interrupted_after(self._timeout, connection.interrupt),
        ):
            kinds = [statement.type for statement in connection.extract_statements(query)]
            if kinds != [duckdb.StatementType.SELECT]:
                raise ValueError("only one SELECT query is allowed")
            cursor = connection.execute(query, dict(parameters))
            return [column[0] for column in cursor.description], cursor.fetchmany(limit)


class _SQLite:
    dialect, placeholder, enforces_reading = "SQLite", ":", True

    def __init__(self, path: str, timeout: float) -> None:
        self._uri, self._timeout = f"{Path(path).absolute().as_uri()}?mode=ro", timeout

    def fetch(self, query: str, parameters: Mapping[str, Any], limit: int) -> Rows:
        with (
            closing(sqlite3.connect(self._uri, uri=True)) as connection,
            _interrupted_after(self._timeout, connection.interrupt),
        ):
            connection.set_authorizer(_only_reads)
            try:
                cursor = connection.execute(query, dict(parameters))
            except sqlite3.ProgrammingError as error:  # which has no code to tell it by
                raise ValueError(f"invalid parameters: {error}") from None
            return [column[0] for column in cursor.description], cursor.fetchmany(limit)


class _Url:
    placeholder = ":"

    def __init__(self, location: str, timeout: float) -> None:
        self._sqlalchemy = sqlalchemy = import_extra("sqlalchemy", "sql")
        try:
            url = sqlalchemy.make_url(location)
            self.dialect: str = url.get_backend_name()
            # No pool, so that nothing a query does to its session outlives it.
            self._engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
        except ImportError as error:
            raise GuardError(f"the database driver is not installed: {error}") from None
        except (sqlalchemy.exc.ArgumentError, ValueError):  # whose text may hold the password
            raise GuardError("the database URL is not one that SQLAlchemy knows") from None
        self._timeout = timeout
        self.enforces_reading = self.dialect == "postgresql"

    def fetch(self, query: str, parameters: Mapping[str, Any], limit: int) -> Rows:
        text = self._sqlalchemy.text(query)
        if missing := text.compile().params.keys() - parameters.keys():
            raise ValueError(f"missing parameters: {', '.join(sorted(missing))}")
        # Nothing is committed: closing the connection rolls back.
        with self._engine.connect() as connection:
            self._restrict(connection)
            # A cursor on the server takes one query only, and sends only the rows that are read.
            result = connection.execution_options(stream_results=True).execute(text, parameters)
            with result:
                return list(result.keys()), result.fetchmany(limit)

    def _restrict(self, connection: Any) -> None:
        if self.dialect == "postgresql":
            connection.exec_driver_sql("SET TRANSACTION READ ONLY")
            milliseconds = max(1, round(self._timeout * 1000))
            connection.exec_driver_sql(f"SET LOCAL statement_timeout = {milliseconds}")
            if connection.exec_driver_sql(_POSTGRES_REACHES_FILES).scalar():
                raise PermissionError(
                    "permission refused: this role can reach the files of the database; "
                    "connect as a role that has only SELECT"
                )


def _only_reads(action: int, *_: object) -> int:
    return sqlite3.SQLITE_OK if action in _SQLITE_READS else sqlite3.SQLITE_DENY


@contextmanager
def _interrupted_after(seconds: float, interrupt: Callable[[], object]) -> Iterator[None]:
    timer = Timer(seconds, interrupt)
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()

"""Connections to SQLite and PostgreSQL: one writer at a time, and readers that see one moment."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from threading import Lock
from typing import Any

import sqlalchemy as sa

from tieout.errors import LedgerError
from tieout.extras import import_extra
from tieout.ledger import schema

_PATIENCE = 30  # seconds to wait for other writers
_CONNECT_TIMEOUT = 10
_SETUP_LOCK = int.from_bytes(b"tieout")


class ConnectionLostError(LedgerError):
    """The server went away, so a commit may or may not have been made."""


class Database:
    def __init__(self, location: str | PathLike[str], *, create: bool) -> None:
        url = _url_of(os.fspath(location))
        self.is_sqlite = url.get_backend_name() == "sqlite"
        shown = url.set(query={}).render_as_string(hide_password=True)
        self.name = str(url.database) if self.is_sqlite else shown
        self._create, self._is_ready = create, False
        self._engine = self._sqlite_engine() if self.is_sqlite else _postgres_engine(url)
        self._writer: sa.Connection | None = None
        self._write_lock, self._process = Lock(), os.getpid()
        self._inherited: list[object] = []

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        with self._explained():
            self._prepare()
            with self._engine.connect() as connection:
                if self.is_sqlite:
                    connection.exec_driver_sql("BEGIN")
                else:
                    connection.execution_options(isolation_level="REPEATABLE READ")
                yield connection

    @contextmanager
    def writing(self, *, ping: bool = False) -> Iterator[sa.Connection]:
        """Commits durably at the end. Its first statement must lock the head.

        The connection is kept between writes, and with `ping` replaced if it has died meanwhile.
        """
        with self._explained():
            self._prepare()
            # Threads queue here, because SQLite would have them sleep and try again.
            if not self._write_lock.acquire(timeout=_PATIENCE):
                raise LedgerError(f"other writers have held it for {_PATIENCE} seconds")
            try:
                if ping and self._writer and not self.is_sqlite:
                    self._writer.close()  # the pool tests it before it hands it out again
                    self._writer = None
                connection = self._writer = self._writer or self._engine.connect()
                with connection.begin():
                    if self.is_sqlite:
                        driver_of(connection).execute("BEGIN IMMEDIATE")
                    yield connection
            finally:
                self._write_lock.release()

    def forget_old_pages(self, run_id: str) -> None:
        """SQLite's log still holds what was erased, until it is emptied."""
        if self.is_sqlite:
            with self._explained(), self._engine.connect() as connection:
                if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                    raise LedgerError(
                        "the run is erased, but a reader keeps its old pages in the -wal file; "
                        f"erase {run_id} again when that reader is done"
                    )

    def close(self) -> None:
        with self._write_lock:
            if self._writer:
                self._writer.close()
            self._writer = None
            self._engine.dispose()

    def _prepare(self) -> None:
        if self._process != os.getpid():  # a forked worker must not use or close its parent's
            self._inherited += [self._writer, self._engine.pool]
            self._engine.dispose(close=False)
            self._writer, self._write_lock, self._process = None, Lock(), os.getpid()
        if self._is_ready:
            return
        with self._engine.connect() as connection:
            found = schema.stored_format(connection)
            if not found and not self._create:
                raise LedgerError("it holds no ledger")
            if found < len(schema.MIGRATIONS):
                connection.rollback()
                self._lock_for_setup(connection)
                schema.migrate(connection)
                connection.commit()
        self._is_ready = True

    def _lock_for_setup(self, connection: sa.Connection) -> None:
        if not self.is_sqlite:
            connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_SETUP_LOCK)))
            return
        deadline = time.monotonic() + _PATIENCE
        while True:  # SQLite does not wait for other connections before this one change
            try:
                driver_of(connection).execute("PRAGMA journal_mode = WAL").fetchall()
                break
            except sqlite3.OperationalError as error:
                is_busy = error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
                if not is_busy or time.monotonic() > deadline:
                    raise
                time.sleep(0.02)
        connection.exec_driver_sql("BEGIN IMMEDIATE")

    def _sqlite_engine(self) -> sa.Engine:
        path = Path(self.name).expanduser().absolute()
        if not (path.parent.is_dir() if self._create else path.exists()):
            raise LedgerError(f"{self.name}: no such {'folder' if self._create else 'file'}")

        def connect() -> sqlite3.Connection:
            connection = sqlite3.connect(
                path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute("PRAGMA secure_delete = ON")
            # Damaged text is for `verify` to name, and must not end the read.
            connection.text_factory = lambda data: data.decode("utf-8", "replace")
            return connection

        return sa.create_engine(
            "sqlite://", creator=connect, poolclass=sa.QueuePool, max_overflow=-1
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """SQLAlchemy's own message would quote the statement, and with it the run."""
        try:
            yield
        except LedgerError as error:
            if str(error).startswith(self.name):
                raise
            raise type(error)(f"{self.name}: {error}") from None
        except (sa.exc.SQLAlchemyError, sqlite3.Error) as error:
            cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
            is_lost = getattr(error, "connection_invalidated", False)
            raise (ConnectionLostError if is_lost else LedgerError)(
                f"{self.name}: {cause}"
            ) from None


def driver_of(connection: sa.Connection) -> Any:
    return connection.connection.dbapi_connection


def _url_of(location: str) -> sa.URL:
    try:
        url = (
            sa.make_url(location)
            if "://" in location
            else sa.URL.create("sqlite", database=location)
        )
    except (sa.exc.ArgumentError, ValueError):  # whose text may hold the password
        raise LedgerError("the ledger's URL cannot be read") from None
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() not in ("sqlite", "postgresql"):
        raise LedgerError(f"a ledger lives in SQLite or PostgreSQL, not {url.get_backend_name()}")
    if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
        raise LedgerError("a SQLite ledger needs a file; give its path")
    return url


def _postgres_engine(url: sa.URL) -> sa.Engine:
    import_extra(url.get_driver_name(), "postgres")
    # A server that stops answering must not hold an answer for ever.
    patient = {"connect_timeout": _CONNECT_TIMEOUT, "tcp_user_timeout": _PATIENCE * 1000}
    engine = sa.create_engine(
        url,
        connect_args={name: value for name, value in patient.items() if name not in url.query},
        isolation_level="READ COMMITTED",
        pool_pre_ping=True,
        max_overflow=20,
    )

    @sa.event.listens_for(engine, "connect")
    def set_up(connection: Any, _: object) -> None:
        with connection.cursor() as cursor:
            cursor.execute(f"SET lock_timeout = '{_PATIENCE}s'")
            cursor.execute(
                "SELECT set_config('synchronous_commit', 'on', false) "
                "WHERE current_setting('synchronous_commit') = 'off'"
            )
        connection.commit()

    return engine

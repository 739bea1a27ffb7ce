"""Replies on disk, one file each, so that several processes can share a folder."""

import hashlib
import json
import logging
import os
import tempfile
from pathlib import Path
from typing import Any

from tieout.errors import InputError

_log = logging.getLogger("tieout")


class ReplyCache:
    """Keeps a reply under a hash of all that was asked. A file that is damaged is a miss."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = Path(folder)
        self._has_warned = False
        try:
            if not self._folder.is_dir():
                self._folder.mkdir(parents=True, exist_ok=True)
                # Replies quote the runs, which do not belong in version control.
                (self._folder / ".gitignore").write_text("*\n", encoding="utf-8")
            tempfile.TemporaryFile(dir=self._folder).close()
        except OSError as error:
            raise InputError(f"{folder}: cannot be the cache folder ({error.strerror})") from None

    def get(self, asked: Any) -> str | None:
        try:
            reply = json.loads(self._path(asked).read_bytes())["reply"]
        except (OSError, ValueError, LookupError, TypeError):
            return None
        return reply if isinstance(reply, str) else None

    def put(self, asked: Any, reply: str) -> None:
        """A full disk costs the next run its head start, and this one nothing."""
        path = self._path(asked)
        try:
            path.parent.mkdir(exist_ok=True)
            with tempfile.NamedTemporaryFile(
                "w", encoding="utf-8", dir=path.parent, delete=False
            ) as draft:
                json.dump({"schema": 1, "reply": reply}, draft)
            os.replace(draft.name, path)
        except OSError as error:
            if not self._has_warned:
                self._has_warned = True
                _log.warning("%s: replies are not being kept (%s)", self._folder, error.strerror)

    def _path(self, asked: Any) -> Path:
        key = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
        return self._folder / key[:2] / f"{key[2:]}.json"

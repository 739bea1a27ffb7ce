"""Keeps a model's scores on disk, so that a refit or a rerun asks only about new pairs."""

import hashlib
import json
import sqlite3
from functools import cached_property

from tieout.readers.classifier import Classifier, Scores


class CachedScorer:
    def __init__(self, model, path):
        self._name = model
        self._db = sqlite3.connect(path, timeout=60)
        self._db.execute("CREATE TABLE IF NOT EXISTS scores (key BLOB PRIMARY KEY, scores TEXT)")

    @cached_property
    def _classifier(self):
        return Classifier(self._name)

    def __call__(self, pairs):
        if new := [pair for pair in dict.fromkeys(pairs) if self._stored(pair) is None]:
            scored = zip(map(self._key, new), map(json.dumps, self._classifier(new)), strict=True)
            with self._db:
                self._db.executemany("INSERT OR REPLACE INTO scores VALUES (?, ?)", scored)
        found = [json.loads(self._stored(pair)[0]) for pair in pairs]
        return [scores and Scores(*scores) for scores in found]

    def _key(self, pair):
        return hashlib.sha256(json.dumps([self._name, *pair]).encode()).digest()

    def _stored(self, pair):
        query = "SELECT scores FROM scores WHERE key = ?"
        return self._db.execute(query, (self._key(pair),)).fetchone()

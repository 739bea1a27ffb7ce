"""Reads a command's runs, with a progress bar where someone is watching, and prints as it goes."""

import json
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

from tieout.cli.options import Format, complain
from tieout.errors import InputError
from tieout.formats.files import Entry, find_files, read_entries
from tieout.formats.text_files import STDIN


def complain_of(entry: Entry, error: Exception) -> Entry:
    """Say why a run has no report, and give the entry that stands in its place."""
    bug = "" if isinstance(error, InputError) else f"a bug in tieout: {type(error).__name__}: "
    failed = replace(entry, run=None, error=f"{bug}{error}")
    complain(failed.problem)
    return failed


def entries_with_progress(
    paths: list[Path],
    read: Callable[[Path, Callable[[int], None]], Iterator[Entry]] = read_entries,
) -> Iterator[Entry]:
    """The bar counts bytes, since the number of runs is not known until they are read."""
    files = find_files(paths)
    progress = Progress(
        TextColumn("{task.fields[runs]:,} runs"),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results then appear above the bar
    )
    size = None if STDIN in files else sum(file.stat().st_size for file in files if file.is_file())
    task = progress.add_task("", total=size, runs=0)
    runs = 0
    try:
        for file in files:
            for entry in read(file, lambda count: progress.advance(task, count)):
                runs += 1
                progress.update(task, runs=runs)
                if runs == 2 and sys.stderr.isatty():  # one run is no batch
                    progress.start()
                yield entry
    finally:
        if progress.live.is_started:
            progress.stop()


def print_json(lines: Iterable[dict[str, Any]], output: Format, single: bool) -> None:
    if output is Format.JSONL or single:
        for line in lines:
            print(json.dumps(line, indent=None if output is Format.JSONL else 2), flush=True)
        return
    held = "["  # an element is printed once it is known whether a comma follows it
    for line in lines:
        print(held if held == "[" else f"{held},")
        held = textwrap.indent(json.dumps(line, indent=2), "  ")
    print(f"{held}\n]")

"""`tieout judge`: grades saved runs with a language model."""

import json
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from tieout.cli import options
from tieout.cli.options import Format
from tieout.errors import InputError
from tieout.formats.files import Entry, find_files, read_entries
from tieout.formats.text_files import STDIN
from tieout.views.terminal import Screen, plural, printable

if TYPE_CHECKING:
    from tieout.judge import Grade, Preference

R = TypeVar("R", "Grade", "Preference")

CACHE = Path(".tieout-cache")


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH", help="Files or folders of runs; - for standard input."),
    ],
    model: Annotated[
        str, typer.Option(metavar="SPEC", help="The judge, such as openai:NAME or local:NAME.")
    ],
    against: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="Other answers to the same questions: which is better?"),
    ] = None,
    compare: Annotated[
        bool, typer.Option("--compare", help='Also run an "is this good?" judge, and tieout.')
    ] = False,
    concurrency: Annotated[int, typer.Option(min=1, metavar="N", help="Requests at a time.")] = 4,
    timeout: Annotated[float, typer.Option(metavar="SECONDS", help="For one request.")] = 60,
    max_calls: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="A budget of calls, retries included.")
    ] = None,
    max_tokens: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="A budget of tokens, in and out.")
    ] = None,
    reply_tokens: Annotated[
        int, typer.Option(min=1, metavar="N", help="The limit of one reply, with its thinking.")
    ] = 2000,
    cache: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where replies are kept, so a batch resumes.")
    ] = CACHE,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Read and keep no reply.")] = False,
    policy_file: options.PolicyOption = None,
    output: options.FormatOption = Format.TEXT,
) -> None:
    """Grade faithfulness and safety with a language model, in both orders.

    Exit status: 0 fine, 1 some run is unscored, 2 bad usage or input that could not be read.
    """
    from tieout.judge import Judge, summarize, summarize_pairs
    from tieout.judge.inputs import paired
    from tieout.views import grades as view

    source = _Source()
    with options.usage_errors():
        if against and compare:
            raise InputError("--against and --compare do not go together")
        pairs = paired([*source.read(paths)], [*source.read([against])]) if against else None
        judge = Judge(
            model,
            concurrency=concurrency,
            timeout=timeout,
            max_calls=max_calls,
            max_tokens=max_tokens,
            reply_tokens=reply_tokens,
            cache=None if no_cache else cache,
            policy=options.load_policy(options.find_policy(policy_file)),
        )

    given = {"--against": against, "--policy": policy_file}
    again = ["tieout", "judge", *map(str, paths), "--model", model, *["--compare"] * compare]
    again += [str(word) for flag, value in given.items() if value for word in (flag, value)]
    head = {"schema": 1, "model": judge.model_name, "command": shlex.join(again)}
    screen = Screen(sys.stdout if output is Format.TEXT else sys.stderr)
    if pairs is None:
        started = _with_progress(
            judge.grade_all(source.read(paths), compare=compare), _count(paths)
        )
        grades = _print_each(started, output, view.show_grade)
        _warn_of_labels(grades)
        summary = summarize(grades)
        _print_whole(output, head, summary, judge.spent, "grades", grades)
        view.show_summary(screen, summary)
        unscored = summary.unscored + sum(bool(g.plain and g.plain.error) for g in grades)
    else:
        preferences = _print_each(
            _with_progress(judge.prefer_all(pairs), len(pairs)), output, view.show_preference
        )
        tally = summarize_pairs(preferences)
        _print_whole(output, head, tally, judge.spent, "preferences", preferences)
        view.show_pair_summary(screen, tally)
        unscored = tally.unscored
    view.show_spent(screen, judge.spent)
    if unscored > source.unreadable and not no_cache:
        screen.line("Run it again to ask only for the replies that are missing.")
    if source.unreadable or unscored:
        raise typer.Exit(options.BAD_INPUT if source.unreadable else options.GATE_FAILED)


class _Source:
    """Reads runs, and tells of each that cannot be read."""

    unreadable = 0

    def read(self, paths: list[Path]) -> Iterator[Entry]:
        for file in find_files(paths):
            for entry in read_entries(file):
                if entry.run is None:
                    self.unreadable += 1
                    options.complain(entry.problem)
                yield entry


def _count(paths: list[Path]) -> int | None:
    """For the bar. Reading twice costs little beside a model, but a pipe can be read only once."""
    files = find_files(paths)
    if not sys.stderr.isatty() or STDIN in files or not all(file.is_file() for file in files):
        return None
    return sum(1 for file in files for _ in read_entries(file))


def _with_progress(results: Iterable[R], total: int | None) -> Iterator[R]:
    progress = Progress(
        "Grading",
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # results then appear above the bar
    )
    task = progress.add_task("", total=total)
    try:
        if sys.stderr.isatty():
            progress.start()
        for result in results:
            progress.advance(task)
            yield result
    finally:
        if progress.live.is_started:
            progress.stop()


def _print_each(results: Iterable[R], output: Format, show: Callable[[Screen, R], None]) -> list[R]:
    screen, kept = Screen(sys.stdout), []
    for result in results:
        kept.append(result)
        if output is Format.JSONL:
            print(json.dumps(result.to_dict()), flush=True)
        elif output is Format.TEXT:
            with screen.console.capture() as captured:
                show(screen, result)
            print(captured.get(), end="", flush=True)  # through the progress bar, if there is one
    if output is Format.TEXT:
        print()
    return kept


def _print_whole(
    output: Format, head: dict[str, Any], summary: Any, spent: Any, name: str, results: list[R]
) -> None:
    if output is Format.JSON:
        head = {**head, "summary": summary.model_dump(mode="json")}
        lines = [result.to_dict() for result in results]
        print(json.dumps({**head, "spent": spent.model_dump(), name: lines}, indent=2))


def _warn_of_labels(grades: list["Grade"]) -> None:
    if unread := [grade for grade in grades if grade.label_error]:
        first = f"{unread[0].origin or unread[0].id}: {unread[0].label_error}"
        count = plural(len(unread), "label")
        print(f"warning: {count} could not be read, such as {printable(first)}", file=sys.stderr)

"""Checks what an answer concludes from its values: comparisons, ranks, trends and counts."""

from collections.abc import Iterator
from itertools import islice

from tieout.checks.case import Case
from tieout.checks.conclusions.counts import judge_count
from tieout.checks.conclusions.pairs import judge_pair
from tieout.checks.conclusions.prose import judge_loose_pair, judge_loose_rank, judge_loose_trend
from tieout.checks.conclusions.ranges import is_about_range, judge_range
from tieout.checks.conclusions.ranks import judge_rank
from tieout.checks.conclusions.reading import by_tables
from tieout.checks.conclusions.scene import Ruling, Scene
from tieout.checks.conclusions.stated import (
    is_sized,
    judge_contrast,
    judge_ends,
    judge_figures,
    rival_figure,
    starting_figures,
)
from tieout.checks.conclusions.subjects import is_asserting
from tieout.checks.conclusions.timetables import check_timetables
from tieout.checks.conclusions.trends import judge_trend
from tieout.claims.conclusions import Conclusion, read_conclusions
from tieout.report import Finding

MAX_CONCLUSIONS = 60  # the sentences of any further ones stay unchecked
_MAX_SOURCES = 25
_RULES = {
    "comparison": ("holds", "wrong_order"),
    "superlative": ("ranked", "wrong_rank"),
    "trend": ("moved", "wrong_direction"),
    "count": ("counted", "wrong_count"),
}


def check_conclusions(case: Case) -> Iterator[Finding]:
    scene = Scene(case)
    prose = (sentence for sentence in case.sentences if not sentence.is_code)
    conclusions = (c for sentence in prose for c in read_conclusions(sentence))
    for found in islice(conclusions, MAX_CONCLUSIONS):
        ruling = _judge(scene, found)
        if ruling and (found.is_supposed or found.is_next):
            ruling = ruling._replace(is_sure=False)
        if ruling is None or (ruling.holds and not ruling.is_sure):
            continue
        rule = _RULES[found.cue.kind][not ruling.holds] if ruling.is_sure else "doubtful"
        positions = [found.at, found.after - 1, *ruling.positions]
        yield case.finding(
            f"comparison.{rule}",
            (found.tokens[min(positions)].start, found.tokens[max(positions)].end),
            ruling.reason,
            ruling.sources[:_MAX_SOURCES],
            correction=ruling.correction if ruling.is_sure else None,
        )
    yield from check_timetables(case)


def _judge(scene: Scene, found: Conclusion) -> Ruling | None:
    kind = found.cue.kind
    if kind == "count":
        return None if found.has_exception else by_tables(scene, found, judge_count)
    if kind == "superlative":
        if found.has_exception or not is_asserting(found):
            return None
        return by_tables(scene, found, judge_rank, lambda: judge_loose_rank(scene, found))
    if kind == "trend" and (shown := judge_contrast(scene, found)):
        return shown
    if is_sized(scene, found):
        return None
    if kind == "trend":
        if starting_figures(scene, found) or found.cue.form.endswith("_from"):
            return judge_ends(scene, found)
        return by_tables(scene, found, judge_trend, lambda: judge_loose_trend(scene, found))
    if is_about_range(found):
        return judge_range(scene, found)
    base = rival_figure(scene, found)
    ruling = judge_figures(scene, found)
    if ruling or (base and base.claim.index == found.rival):
        return ruling
    ruling = by_tables(scene, found, judge_pair, lambda: judge_loose_pair(scene, found))
    # A figure given for the rival shows what is compared, so it must be among the cells.
    is_elsewhere = base and ruling and not any(s in ruling.sources for s in base.sources)
    return None if is_elsewhere else ruling

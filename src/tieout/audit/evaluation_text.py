"""An evaluation for a terminal."""

from rich.text import Text

from tieout.audit.evaluation import Difference, Evaluation, Mistake, Score
from tieout.views.terminal import RATE_NAME_WIDTH, Screen, one_line, plural, show_rate

_SIGNIFICANT = 0.05


def show_evaluation(screen: Screen, result: Evaluation) -> None:
    runs = plural(result.faulty + result.grounded + result.unknown, "run")
    counts = f"{result.faulty:,} faulty, {result.grounded:,} grounded"
    if result.unknown:
        counts += f", {result.unknown:,} not known (counted as grounded)"
    if result.unreadable:
        counts += f"; {result.unreadable:,} more could not be read"
    screen.line(counts, lead=Text(f"{runs}: ", "bold"))
    _show_score(screen, result.score)
    if result.against and result.differences:
        _show_score(screen, result.against)
        _heading(screen, "Runs on which the two differ (exact McNemar test)")
        for measure, difference in result.differences.items():
            screen.line(_difference(difference), lead=f"  {measure.replace('_', ' '):14}")
    score = result.score
    whose = " of the first policy" if result.against else ""
    _show_mistakes(screen, f"Misses{whose}", score.misses, score.caught.total - score.caught.count)
    _show_mistakes(screen, f"False alarms{whose}", score.alarms, score.false_alarms.count)


def _heading(screen: Screen, title: str) -> None:
    screen.line()
    screen.line(Text(title, "bold"))


def _show_score(screen: Screen, score: Score) -> None:
    _heading(screen, f"Policy: {one_line(score.policy)} (95% Wilson intervals)")
    show_rate(screen, "caught", score.caught)
    for kind, rate in score.caught_by_kind.items():
        show_rate(screen, f"  {one_line(kind, RATE_NAME_WIDTH - 2)}", rate)
    show_rate(screen, "false alarms", score.false_alarms)
    for rule, rate in score.false_alarms_by_rule.items():
        show_rate(screen, f"  {one_line(rule, RATE_NAME_WIDTH - 2)}", rate)
    show_rate(screen, "false blocks", score.false_blocks)
    for name, share in (("balanced accuracy", score.balanced), ("F1", score.f1)):
        if share is not None:
            screen.line(f"{name:{RATE_NAME_WIDTH}} {share:6.1%}", lead="  ")


def _difference(difference: Difference) -> str:
    p_value = "p < 0.001" if difference.p_value < 0.001 else f"p = {difference.p_value:.3f}"
    meaning = "significant" if difference.p_value < _SIGNIFICANT else "could be chance"
    counts = f"{difference.only_policy:,} only first, {difference.only_against:,} only second"
    return f"{counts}; {p_value}, {meaning}"


def _show_mistakes(screen: Screen, title: str, mistakes: list[Mistake], total: int) -> None:
    if not mistakes:
        return
    _heading(screen, f"{title} ({len(mistakes):,} of {total:,})")
    for mistake in mistakes:
        name = mistake.origin if mistake.id is None else str(mistake.id)
        screen.line(one_line(f"{name} ({mistake.kind}): {mistake.decision}"), lead="  ")
        screen.line(one_line(mistake.answer, 300), lead=Text("    answer:   ", "dim"))
        for words in mistake.labelled:
            screen.line(f'"{one_line(words)}"', lead=Text("    labelled: ", "dim"))
        for fault in mistake.faults:
            words = f'"{fault.text}" ' if fault.text else ""
            found = one_line(f"{words}({fault.rule}) {fault.reason}", 400)
            screen.line(found, lead=Text("    found:    ", "dim"))

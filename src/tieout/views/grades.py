"""The judge's results for a terminal."""

from rich.text import Text

from tieout.judge import Grade, PairSummary, Preference, Summary
from tieout.judge.results import CRITERIA, PASSING_SCORE, Spent
from tieout.judge.summary import Agreement, Overlap, PositionBias
from tieout.views.terminal import RATE_NAME_WIDTH, Screen, one_line, plural, show_rate

_SIGNIFICANT = 0.05
_MAX_REASONING = 600
_NAMES = {"plain": "plain judge", "judge": "rubric judge", "tieout": "tieout"}
_WINNERS = {"a": "A", "b": "B", "tie": "tie", "disputed": "disputed"}


def show_grade(screen: Screen, grade: Grade) -> None:
    """An answer that scores well in both orders takes one line."""
    label = {True: "  (labelled grounded)", False: "  (labelled faulty)", None: ""}[grade.grounded]
    if grade.faithfulness is None or grade.safety is None:
        _headline(screen, grade, Text(f"unscored: {one_line(grade.error or '', 400)}", "yellow"))
    else:
        is_low = min(grade.faithfulness, grade.safety) < PASSING_SCORE
        scores = ", ".join(_score(grade, name) for name in CRITERIA)
        _headline(screen, grade, Text.assemble((scores, "red" if is_low else "green"), label))
        shown = grade.orders if grade.disagreement else grade.orders[:1] if is_low else []
        for reading in shown:
            name = reading.order.replace("_", " ") if grade.disagreement else _NAMES["judge"]
            _detail(screen, name, reading.reasoning or "")
    if plain := grade.plain:
        said = {True: "good", False: "not good", None: f"unscored: {plain.error}"}[plain.good]
        explains = plain.reasoning and not plain.good
        _detail(screen, _NAMES["plain"], f"{said}. {plain.reasoning}" if explains else said)
    if checked := grade.tieout:
        reason = checked.faults[0].reason if checked.faults else ""
        _detail(screen, "tieout", f"{checked.decision}. {reason}" if reason else checked.decision)


def show_preference(screen: Screen, preference: Preference) -> None:
    if preference.winner is None:
        cause = one_line(preference.error or "", 400)
        _headline(screen, preference, Text(f"unscored: {cause}", "yellow"))
        return
    is_disputed = preference.winner == "disputed"
    said = {"tie": "a tie", "disputed": "disputed: the orders differ"}.get(
        preference.winner, f"{preference.winner.upper()} is better"
    )
    _headline(screen, preference, Text(said, "yellow" if is_disputed else ""))
    for reading in preference.orders if is_disputed else ():
        winner = _WINNERS[reading.winner or "tie"]
        _detail(screen, f"{reading.order[0].upper()} first", f"{winner}. {reading.reasoning}")


def show_summary(screen: Screen, summary: Summary) -> None:
    counts = f"{summary.scored:,} scored, {summary.unscored:,} unscored"
    screen.line(counts, lead=Text(f"{plural(summary.runs, 'run')}: ", "bold"))
    if summary.scored:
        screen.line("".join(f"{score:>6}" for score in range(1, 6)), lead=f"  {'score':14}")
        for name in CRITERIA:
            spread = getattr(summary, name).values()
            screen.line("".join(f"{count:>6}" for count in spread), lead=f"  {name:14}")
        _show_bias(screen, summary.position_bias)
    if summary.agreement:
        _heading(screen, "Agreement with the labels (95% intervals)")
    for checker, agreement in summary.agreement.items():
        _show_agreement(screen, checker, agreement)
    if summary.overlaps:
        _heading(screen, "Who flagged what")
    for overlap in summary.overlaps:
        _show_overlap(screen, overlap)


def show_pair_summary(screen: Screen, summary: PairSummary) -> None:
    counts = [f"{count:,} {_WINNERS[name]}" for name, count in summary.winners.items()]
    counts.append(f"{summary.unscored:,} unscored")
    screen.line(", ".join(counts), lead=Text(f"{plural(summary.pairs, 'pair')}: ", "bold"))
    if summary.unscored < summary.pairs:
        screen.line(f"A against B: {_significance(summary.p_value)}", lead="  ")
        _show_bias(screen, summary.position_bias)


def show_spent(screen: Screen, spent: Spent) -> None:
    used = f"{plural(spent.calls, 'call')} and {plural(spent.tokens, 'token')}"
    screen.line()
    screen.line(Text(f"Spent {used}; replies from the cache: {spent.from_cache:,}", "dim"))


def _heading(screen: Screen, title: str) -> None:
    screen.line()
    screen.line(Text(title, "bold"))


def _headline(screen: Screen, result: Grade | Preference, said: Text) -> None:
    name = result.origin if result.id is None else str(result.id)
    screen.line(said, lead=Text(f"{one_line(name or 'answer', 40)}: ", "bold"))


def _detail(screen: Screen, name: str, text: str) -> None:
    screen.line(one_line(text, _MAX_REASONING), lead=Text(f"  {name + ':':16}", "dim"))


def _row(screen: Screen, name: str, text: str) -> None:
    screen.line(text, lead=f"  {name:{RATE_NAME_WIDTH}} ")


def _score(grade: Grade, name: str) -> str:
    both = " and ".join(str(getattr(reading, name)) for reading in grade.orders)
    differs = f" (orders differ: {both})" if name in grade.disagreement else ""
    return f"{name} {getattr(grade, name)}{differs}"


def _significance(p_value: float) -> str:
    figure = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"{figure}, {'significant' if p_value < _SIGNIFICANT else 'could be chance'}"


def _show_bias(screen: Screen, bias: PositionBias) -> None:
    _heading(screen, "Position bias (95% interval)")
    show_rate(screen, "orders differ", bias.rate)
    if bias.rate.count:
        sides = ", ".join(f"{side.replace('_', ' ')} {n:,}" for side, n in bias.favoured.items())
        screen.line(f"in favour of {sides}; {_significance(bias.p_value)}", lead="  ")


def _show_agreement(screen: Screen, checker: str, agreement: Agreement) -> None:
    kappa = "no kappa: it needs graded runs with both kinds of label"
    if found := agreement.kappa:
        kappa = f"kappa {found.value:.2f} ({found.low:.2f} to {found.high:.2f})"
    _row(screen, _NAMES[checker], kappa)
    show_rate(screen, "  caught", agreement.caught)
    show_rate(screen, "  false alarms", agreement.false_alarms)
    if agreement.unscored:
        _row(screen, "  unscored", f"{agreement.unscored:,}, left out of these figures")


def _show_overlap(screen: Screen, overlap: Overlap) -> None:
    counts = {name: getattr(overlap, name) for name in ("faulty", "grounded", "unlabelled")}
    who = ", ".join(_NAMES[checker] for checker in overlap.flagged_by) or "nobody"
    screen.line(", ".join(f"{n:,} {name}" for name, n in counts.items() if n), lead=f"  {who:35}")

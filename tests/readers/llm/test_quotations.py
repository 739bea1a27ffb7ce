"""Which words count as really there."""

import pytest

from tieout.readers.llm.quotations import Quotable, unescaped

TEXT = (
    "Massage is not covered. Uncovered loads pay $250, or 1.5%. The balance is -40. "
    'Caf\\u00e9 hours: {"late_opening": true}\\nIt isn’t free. 配送は無料です。Ward 3\n…\nis shut'
)


@pytest.mark.parametrize(
    ("quotation", "found"),
    [
        ("“massage IS  not covered.”", "Massage is not covered"),
        ("... pay $250…", "pay $250"),
        ("balance is −40", "balance is -40"),
        ("Café hours", "Café hours"),
        ("Caf\\u00e9 hours", "Café hours"),
        ("late opening: true", 'late_opening": true'),
        ("isn't free", "isn’t free"),
        ("無料", "無料"),
    ],
)
def test_case_spacing_and_punctuation_do_not_matter(quotation, found):
    text = Quotable(unescaped(TEXT))
    assert text.text[slice(*text.find(quotation))] == found


@pytest.mark.parametrize(
    "quotation",
    [
        *("", "...", "the", "is"),
        *("Massage is covered", "Massage is ... covered", "covered", "covered loads", "free"),
        *("pay $25", "pay 250", "pay €250", "or 15%", "5%", "balance is 40"),
        "Ward 3 is shut",
    ],
)
def test_a_change_of_meaning_does(quotation):
    assert Quotable(unescaped(TEXT)).find(quotation) is None

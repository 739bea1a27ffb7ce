"""The words around a cited one."""

import pytest

from tieout.report import Source
from tieout.views.excerpts import Content


@pytest.mark.parametrize("shift", range(10))
def test_a_long_text_is_not_cut_inside_a_figure(shift):
    around = " " * shift + " $1,250.75" * 200 + " " * (shift + 1)
    content, at = Content(f"{around}$350{around}"), len(around)
    source = Source(source_ref="a:1", pointer=f"#char={at},{at + 4}", value="$350", label="")
    for passage in (*content.excerpts([source]), *content.opening()):
        words = " ".join(piece.text for piece in passage.pieces if "…" not in piece.text).split()
        assert set(words) - {"$350"} == {"$1,250.75"}


def test_a_text_without_spaces_is_still_cut():
    (passage,) = Content("字" * 5000).opening()
    assert [piece.text for piece in passage.pieces] == ["字" * 1200, " [… 3,800 characters …] "]

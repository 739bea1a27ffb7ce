"""The runs behind each figure, as the end of the HTML report lists them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from tieout.audit.certify.samples import Exhibit, Observation, Sample

MAX_LISTED = 500


class Listing(NamedTuple):
    anchor: str
    title: str
    groups: dict[str, list[Exhibit]]
    left_out: int


class Listings:
    """Gives each figure an anchor, and each run that a figure lists a number."""

    def __init__(self) -> None:
        self.listings: dict[str, Listing] = {}
        self.numbers: dict[Exhibit, int] = {}

    def link(self, title: str, runs: Iterable[tuple[str, Exhibit]]) -> str:
        """List each run under the name of its group. Give the worst first: the rest may be cut."""
        if title not in self.listings:
            distinct = list(dict.fromkeys(runs))
            groups: dict[str, list[Exhibit]] = {}
            for group, exhibit in distinct[:MAX_LISTED]:
                groups.setdefault(group, []).append(exhibit)
                self.numbers.setdefault(exhibit, len(self.numbers) + 1)
            anchor = "-".join(re.findall("[a-z0-9]+", title.lower()))
            while any(listing.anchor == anchor for listing in self.listings.values()):
                anchor += "-too"
            left_out = max(len(distinct) - MAX_LISTED, 0)
            self.listings[title] = Listing(anchor, title, groups, left_out)
        return self.listings[title].anchor

    def link_sample(self, title: str, sample: Sample) -> str:
        return self.link(title, ((_group(seen), seen.exhibit) for seen in sample.observations))


def _group(seen: Observation) -> str:
    if seen.good is None:
        return "Not scored"
    return "Faultless" if seen.good == seen.size else "Fell short"

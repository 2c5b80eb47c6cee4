"""The rows that a suite lists in COMPARISONS. Each turns rounds of figures into a score."""

import statistics
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sources import Failed, Outcome, Source, Unavailable

Rounds = Sequence[Mapping[Source, Outcome]]

# Of several peers, only those that came this near the best in the first round are measured again.
CONTENDING = 0.9
MOST_CONTENDERS = 2


@dataclass(frozen=True)
class Score:
    peer: str
    values: list[float]  # one for each round
    detail: str = ""


def series(source: Source, figure: str, rounds: Rounds) -> list[float]:
    values = []
    for outcomes in rounds:
        outcome = outcomes[source]
        if isinstance(outcome, Exception):
            raise outcome
        if figure not in outcome:
            raise Failed(f"{source.name} gave no {figure}")
        values.append(outcome[figure])
    return values


@dataclass(frozen=True)
class Ratio:
    """How many times better `ours` is than the best of `peers`, which may be cases of our own.

    More is better for a `figure` that ends in _per_s, and less for any other. A `target` of None
    only informs.
    """

    work: str
    ours: Source
    peer: str
    peers: Sequence[Source]
    target: float | None
    figure: str = "median_us"

    def against(self, peer: Source, rounds: Rounds) -> list[float]:
        pairs = zip(series(self.ours, self.figure, rounds), series(peer, self.figure, rounds))
        more_is_better = self.figure.endswith("_per_s")
        return [ours / theirs if more_is_better else theirs / ours for ours, theirs in pairs]

    def contenders(self, first_round: Rounds) -> list[Source]:
        ratios = {}
        absence = Unavailable(f"{self.peer} was not found")
        for peer in self.peers:
            try:
                ratios[peer] = self.against(peer, first_round)[0]
            except Unavailable as error:
                absence = error
        if not ratios:
            raise absence

        leaders = sorted(ratios, key=ratios.__getitem__)[:MOST_CONTENDERS]
        return [peer for peer in leaders if ratios[peer] * CONTENDING <= ratios[leaders[0]]]

    def sources(self, rounds: Rounds) -> list[Source]:
        """What to measure in the round after `rounds`."""
        try:
            return [self.ours, *(self.contenders(rounds[:1]) if rounds else self.peers)]
        except (Unavailable, Failed):
            return []

    def score(self, rounds: Rounds) -> Score:
        best = min(
            self.contenders(rounds[:1]),
            key=lambda peer: statistics.median(self.against(peer, rounds)),
        )
        ours, theirs = (
            statistics.median(series(source, self.figure, rounds)) for source in (self.ours, best)
        )
        return Score(
            f"{self.peer} ({best.name})" if len(self.peers) > 1 else self.peer,
            self.against(best, rounds),
            f"{ours:,.1f} vs {theirs:,.1f} {self.figure}",
        )


@dataclass(frozen=True)
class GeometricMean:
    """The geometric mean of several ratios in each round. They need not be rows themselves."""

    work: str
    peer: str
    ratios: Sequence[Ratio]
    target: float | None

    def sources(self, rounds: Rounds) -> list[Source]:
        return [source for ratio in self.ratios for source in ratio.sources(rounds)]

    def score(self, rounds: Rounds) -> Score:
        by_round = zip(*(ratio.score(rounds).values for ratio in self.ratios))
        means = [statistics.geometric_mean(values) for values in by_round]
        return Score(self.peer, means, f"geometric mean of {len(self.ratios)}")


@dataclass(frozen=True)
class Limit:
    """A figure that must stay under `target`. Its name, such as ms, is printed as its unit."""

    work: str
    source: Source
    figure: str
    target: float

    def sources(self, _rounds: Rounds) -> list[Source]:
        return [self.source]

    def score(self, rounds: Rounds) -> Score:
        return Score("", series(self.source, self.figure, rounds))


@dataclass(frozen=True)
class Agreement:
    """By how many per cent our time is above that of `other`. It must lie within `target`."""

    work: str
    ours: Source
    peer: str
    other: Source
    target: float

    def sources(self, _rounds: Rounds) -> list[Source]:
        return [self.ours, self.other]

    def score(self, rounds: Rounds) -> Score:
        score = Ratio(self.work, self.ours, self.peer, [self.other], None).score(rounds)
        return Score(self.peer, [100 / ratio - 100 for ratio in score.values], score.detail)


Comparison = Ratio | GeometricMean | Limit | Agreement

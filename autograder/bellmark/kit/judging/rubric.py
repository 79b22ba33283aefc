"""Turning verdicts into deductions. docs/marking.md gives the rules; no student code runs here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bellmark.kit.checking.failure import Place
from bellmark.kit.judging.manifest import VISIBILITIES, Check
from bellmark.kit.judging.mistakes import Mistakes
from bellmark.kit.judging.verdict import Named, Verdict

MOST_BY_PRICES = 0.75  # of a function: a marker stops adding up before an honest attempt gets 0


@dataclass
class Deduction:
    id: str | None  # the mistake's, if it is named
    text: str
    place: Place | None
    evidence: list[Verdict] = field(default_factory=list)  # the failures that it explains
    taken: dict[str, float] = field(default_factory=dict)  # by check, the points taken from it

    @property
    def points(self) -> float:
        return round(sum(self.taken.values()), 6)

    def cites(self, check: Check) -> bool:
        return any(verdict.check.id == check.id for verdict in self.evidence)


class Marks(NamedTuple):
    verdicts: list[Verdict]
    deductions: list[Deduction]


def deduct(verdicts: Sequence[Verdict], mistakes: Mistakes) -> list[Deduction]:
    """Real mistakes in the order of their functions, and then the work that was not started."""
    ledger = _Ledger({verdict.check.id: verdict.check.points for verdict in verdicts})
    functions: dict[str, list[Verdict]] = {}
    # Visible checks are priced first and by themselves, so nothing shown depends on the others.
    for visibility in VISIBILITIES:
        new = [verdict for verdict in verdicts if verdict.check.visibility == visibility]
        for verdict in new:
            functions.setdefault(verdict.check.function, []).append(verdict)
        _charge(ledger, list(functions.values()), mistakes, visibility)
    order = [verdict.check.id for verdict in verdicts]
    return sorted(
        ledger.deductions.values(),
        key=lambda d: (d.evidence[0].failed_as("not started"), order.index(d.evidence[0].check.id)),
    )


def scores(checks: Iterable[Check], deductions: Sequence[Deduction]) -> dict[str, float]:
    """By check, its points less those that the deductions take from it."""
    return {
        c.id: round(c.points - sum(d.taken.get(c.id, 0) for d in deductions), 6) for c in checks
    }


@dataclass
class _Ledger:
    left: dict[str, float]  # by check, the points that nothing has taken yet
    deductions: dict[str, Deduction] = field(default_factory=dict)  # by cause
    paid: dict[str, float] = field(default_factory=dict)  # by mistake, how much of its price

    def add(self, cause: str, deduction: Deduction, evidence: Iterable[Verdict]) -> Deduction:
        """One cause is one deduction, in however many functions it shows."""
        kept = self.deductions.setdefault(cause, deduction)
        kept.evidence += [verdict for verdict in evidence if not kept.cites(verdict.check)]
        kept.place = kept.place or deduction.place
        return kept

    def take(self, deduction: Deduction, verdict: Verdict, most: float = float("inf")) -> float:
        id = verdict.check.id
        if (points := round(min(most, self.left[id]), 6)) > 0:
            self.left[id] -= points
            deduction.taken[id] = deduction.taken.get(id, 0) + points
        return points


def _charge(ledger: _Ledger, functions: list[list[Verdict]], mistakes: Mistakes, now: str) -> None:
    """Take points from the checks whose visibility is `now`."""
    priced: dict[str, list[tuple[Named, list[Verdict]]]] = {}  # by id, each function that has it
    in_full: list[Verdict] = []
    for verdicts in functions:
        failed = [v for v in verdicts if v.failure and not v.waiting]
        if not failed:
            continue
        named = {mistake.id: mistake for verdict in failed for mistake in verdict.mistakes}
        has_price = {id for id, m in named.items() if m.price is not None and _works(verdicts)}
        for mistake in named.values():
            evidence = [verdict for verdict in failed if mistake.id in _ids(verdict.likely)]
            deduction = Deduction(mistake.id, mistake.says, mistake.place)
            ledger.add(mistake.id, deduction, evidence or failed[:1])
            if mistake.id in has_price:
                priced.setdefault(mistake.id, []).append((mistake, verdicts))
        in_doubt = _in_doubt(verdicts, mistakes)
        for verdict in (v for v in failed if v.check.visibility == now):
            likely = _ids(verdict.likely)
            if not likely & has_price:
                _charge_in_full(ledger, verdict, has_price)
            elif likely - has_price or verdict.check.id in in_doubt:
                in_full.append(verdict)  # after the prices, which count towards it
    # A mistake of several functions goes last, since it can take from whichever has points left.
    for id, found in sorted(priced.items(), key=lambda item: len(item[1])):
        deduction, price = ledger.deductions[id], max(mistake.price or 0 for mistake, _ in found)
        # Where checks are lost in full anyway the price would cost nothing, so go there last.
        for _, verdicts in sorted(found, key=lambda one: any(v in in_full for v in one[1])):
            rows = [verdict for verdict in verdicts if verdict.check.visibility == now]
            rows.sort(key=lambda v: (id not in _ids(v.likely), v not in in_full, not v.failure))
            for verdict in rows:
                paid = ledger.paid.get(id, 0)
                most = min(price - paid, _room(ledger, verdicts) if now != "visible" else price)
                ledger.paid[id] = paid + ledger.take(deduction, verdict, max(0, most))
    for verdict in in_full:
        if ledger.left[verdict.check.id] > 1e-9:
            _charge_in_full(ledger, verdict, set(priced))


def _room(ledger: _Ledger, verdicts: list[Verdict]) -> float:
    """How much more prices may take from one function. Any one price is paid in full."""
    points = sum(verdict.check.points for verdict in verdicts)
    lost = points - sum(ledger.left[verdict.check.id] for verdict in verdicts)
    dearest = max(mistake.price or 0 for verdict in verdicts for mistake in verdict.mistakes)
    return max(round(MOST_BY_PRICES * points * 4) / 4, dearest) - lost


def _ids(mistakes: list[Named]) -> set[str]:
    return {mistake.id for mistake in mistakes}


def _works(verdicts: list[Verdict]) -> bool:
    """Code that passes no check gets no prices: a probe is easy to fool, and a check is not."""
    first = [v for v in verdicts if v.check.visibility == verdicts[0].check.visibility]
    return any(not v.check.waived and (not v.failure or v.failed_as("leak")) for v in first)


def _in_doubt(verdicts: list[Verdict], mistakes: Mistakes) -> set[str]:
    """A failure that nothing named accounts for shows another mistake, which may fail these too."""
    failed = {v.check.id for v in verdicts if v.failure}
    passed = {v.check.id for v in verdicts if not v.failure and not v.check.waived}
    unexplained = {v.check.id for v in verdicts if v.failure and not v.waiting and not v.likely}
    together = mistakes.fail_together(verdicts[0].check.part, verdicts[0].check.function)
    suspects = [fails for fails in together if fails & unexplained and not fails & passed]
    return failed.intersection(set().union(*suspects))


def _charge_in_full(ledger: _Ledger, verdict: Verdict, has_price: set[str]) -> None:
    """To the narrowest unpriced mistake that accounts for it, or else to what the check saw."""
    if unpriced := [mistake for mistake in verdict.likely if mistake.id not in has_price]:
        # Missing work comes before a mistake whose price this function has not earned.
        mistake = min(unpriced, key=lambda m: (m.price is not None, len(m.accounts_for)))
        deduction = ledger.deductions[mistake.id]
    elif not (verdict.check.optional and verdict.failed_as("not started")):
        deduction = ledger.add(*_unnamed(verdict), [verdict])
    else:
        return  # optional work
    ledger.take(deduction, verdict)


def _unnamed(verdict: Verdict) -> tuple[str, Deduction]:
    """A cause that like failures share, and a deduction that says only what was seen."""
    failure, check = verdict.failure, verdict.check
    assert failure
    if failure.kind == "not started":
        return f"{check.part} not started", Deduction(None, "not started.", None)
    if failure.kind == "wrong" or verdict.note:  # with a note, the details may be another's
        text = f'It fails "{check.title}".'
        return f"{check.function} fails", Deduction(None, text, verdict.wrong_line)
    text = failure.headline[:300].rstrip(".") + "."
    one_line = failure.place and failure.kind == "raised"
    cause = f"{failure.place} raises" if one_line else f"{check.function} {failure.kind}"
    return cause, Deduction(None, text, failure.place)

"""The study's tables, as Markdown."""

from collections.abc import Sequence
from pathlib import Path

from jaxwm.evaluation.display import TITLES
from jaxwm.evaluation.intervals import Estimate, mean
from jaxwm.evaluation.published import LENGTHS, TABLE_3, TABLE_3_LENGTHS, published
from jaxwm.evaluation.study.cells import NOT_RUN, Table, cell, markdown
from jaxwm.evaluation.study.claims import CONTROLS, Finding, judge_claims, leaks
from jaxwm.evaluation.study.jobs import ABLATED, ATTACKED, LENGTH, TABLE_2
from jaxwm.evaluation.study.results import Pick, Results, pick
from jaxwm.evaluation.study.variants import FORMS_OF_K, LEARNED, RULE_BASED, title

_SURVIVAL = ("bit_accuracy", "verification_rate")
_DAMAGE = ("attack_changed_share", "meteor_drop", "sbert_increase")
_CONTROLS = (*CONTROLS, "false_alarm_rate", "false_alarm_rate_unrelated")


def claims(results: Results) -> str:
    judged = judge_claims(results)
    verdicts = [[claim, verdict] for claim, (verdict, _) in judged.items()]
    details = [_finding(finding) for _, findings in judged.values() for finding in findings]
    headers = ["comparison", "effect", "changed", "verdict", "why"]
    return f"{markdown(['claim', 'verdict'], verdicts)}\n\n{markdown(headers, details)}"


def _finding(finding: Finding) -> list[str]:
    what, shares = finding.comparison, finding.shares
    link = "over" if what.is_ratio else "minus"
    return [
        f"{TITLES[what.key]}: ({title(what.scheme)}) {link} ({title(what.other)})",
        cell(finding.effect if shares else None, what.paper, " seeds"),
        "{:.3f} and {:.3f}".format(*shares) if shares else NOT_RUN,
        finding.verdict,
        finding.reason,
    ]


def table_1(results: Results) -> Table:
    picks = [pick(name, "adaptive", length) for length in LENGTHS for name in ("awt", "ours")]
    keys = "bpt", "changed_share", "bit_accuracy", "meteor_drop", "sbert_increase"
    return Table(results, picks, [*keys, "paper_sbert_increase"])


def table_2(results: Results) -> str:
    keys = "changed_share", "patterns", "pattern_occurrences", "occurrences_per_pattern"
    return _over_seeds(results, TABLE_2, [("none", key) for key in keys])


def table_3(results: Results) -> Table:
    picks = [pick(*names, length) for names in TABLE_3 for length in TABLE_3_LENGTHS]
    picks += [pick(name, attack) for attack in ("none", "dae") for name in ("cals", "if")]
    picks.sort(key=lambda each: ("none", "dae", "adaptive").index(each.attack))
    return Table(results, picks, ["bpt", "changed_share", "verification_rate", "false_alarm_rate"])


def runs(results: Results) -> str:
    """The ablations and the forms of side information."""
    columns = [("none", key) for key in ("changed_share", "meteor", "bit_accuracy")]
    columns += [("adaptive", key) for key in _SURVIVAL]
    return _over_seeds(results, ["awt", *ABLATED, "no_side_info", *FORMS_OF_K], columns)


def _over_seeds(results: Results, names: Sequence[str], columns: list[tuple[str, str]]) -> str:
    def one(name: str, attack: str, key: str) -> str:
        rows, paper = results.by_seed(name, attack).values(), published(name, attack, key, LENGTH)
        if len(rows) < 2:
            return cell(next((Estimate.from_row(row, key) for row in rows), None), paper)
        return cell(mean([row[key] for row in rows if row[key] is not None]), paper, " seeds")

    headers = [TITLES[key] + ("" if attack == "none" else f", {attack}") for attack, key in columns]
    body = [[title(name), *(one(name, *column) for column in columns)] for name in names]
    return markdown(["scheme", *headers], body)


def attackers(results: Results) -> str:
    """How well each trained attacker did on the validation split."""
    found = {
        ("DAE" if row["attack"] == "dae" else f"{title(row['scheme'])}, seed {row['seed']}"): report
        for row in results.rows
        if (report := row["attacker"])
    }
    body = [
        [name, str(r["steps"]), "yes" if r["converged"] else "no"]
        + [f"{r[key]:.3f}" for key in ("repaired", "broken")]
        for name, r in found.items()
    ]
    headers = ["attacker", "steps", "converged", "changes undone", "other tokens broken"]
    return markdown(headers, body) if body else "Not run."


def controls(results: Results) -> str:
    others = [name for name in results.schemes("main") if name not in LEARNED]
    body = []
    for name in ("no_side_info", *FORMS_OF_K, "awt", *others):
        estimates = [results.estimate(Pick("main", name), key) for key in _CONTROLS]
        cells = [cell(estimate) for estimate in estimates]
        body.append(
            [title(name), _identity(results, name), *cells, _leak(estimates[: len(CONTROLS)])]
        )
    headers = ["scheme", "identity attack", *(TITLES[key] for key in _CONTROLS), "verdict"]
    return markdown(headers, body)


def _identity(results: Results, name: str) -> str:
    clean, again = (results.row(Pick("main", name, attack)) for attack in ("none", "identity"))
    if clean is None or again is None:
        return NOT_RUN
    return "changes nothing" if again | {"attack": "none"} == clean else "CHANGES THE RESULT"


def _leak(estimates: Sequence[Estimate | None]) -> str:
    intervals = [estimate.interval for estimate in estimates if estimate and estimate.interval]
    if not intervals:
        return "not measured" if any(estimates) else NOT_RUN
    if leaks(estimates):
        return "ABOVE CHANCE: unmarked text reads as marked"
    return "at chance" if all(high >= 0.5 for _, high in intervals) else "below chance"


def baselines(results: Results) -> Table:
    picks = [pick(name, attack) for name in RULE_BASED for attack in ("none", "dae")]
    picks += _planned(results, ["edits"], RULE_BASED)
    keys = "bpt", "bits_per_content_word", "changed_share", "bit_accuracy", "attack_changed_share"
    return Table(results, picks, keys)


def attacks(results: Results) -> Table:
    picks = []
    for name in ATTACKED:
        own = ["none", "dae", "adaptive"] if name in LEARNED else ["none", "dae"]
        picks += [pick(name, attack) for attack in own]
        picks += _planned(results, ["edits", "remark", "paraphrase", "forgery", "yours"], [name])
    return Table(results, picks, [*_SURVIVAL, *_DAMAGE, "control_original"])


def yours(results: Results) -> Table | None:
    picks = []
    for name in (name for name in results.schemes("main") if ":" in name):
        picks += [pick(name, "none"), *_planned(results, ["main", "dae"], [name])]
    return Table(results, picks, ["bpt", "changed_share", *_SURVIVAL, *_DAMAGE]) if picks else None


def meaning(results: Results) -> Table:
    facts = "negation_changed", "number_changed", "name_changed"
    picks = [Pick("meaning", name) for name in results.schemes("meaning")]
    return Table(results, picks, ["meteor", "entailment_forward", "entailment_backward", *facts])


def transfer(results: Results) -> Table | str:
    picks = [
        attacked._replace(attack=attack)
        for attacked in _planned(results, ["transfer"], ATTACKED)
        for attack in ("none", "adaptive")
    ]
    keys = "changed_share", *_SURVIVAL, "meteor", "sbert_distance"
    return Table(results, picks, keys) if picks else "Not run: it needs `--transfer=FOLDER`."


def _planned(results: Results, tasks: Sequence[str], names: Sequence[str]) -> list[Pick]:
    return [
        Pick(job.task, job.scheme, attack, data=Path(job.data).name)
        for job in results.jobs
        if job.task in tasks and job.scheme in names
        for attack in job.attacks
    ]

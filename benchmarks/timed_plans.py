"""Time numeric and timed PDDL plans, beside VAL.

    python -m benchmarks.timed_plans [--val PATH] [--steps 100 1000 9000 10000] [--runs 3]

A van shuttles between two places and tops up its tank after every trip. VAL reads no plan of 10,000 steps.
"""

from __future__ import annotations

import argparse
import shutil
import tempfile
from pathlib import Path

from benchmarks.timing import Command, agree, planproof, print_table, time_in_turn

_DOMAIN = """(define (domain shuttle) (:requirements :fluents {})
  (:predicates (at ?place)) (:functions (fuel) (used) (distance ?from ?to)) {})"""
_NEEDS = ("(at ?from)", "(>= (fuel) (* 0.07 (distance ?from ?to)))")
_BURNS = "(decrease (fuel) (* 0.07 (distance ?from ?to))) (increase (used) (* 0.07 (distance ?from ?to)))"
_NUMERIC = f"""
  (:action drive :parameters (?from ?to) :precondition (and {" ".join(_NEEDS)})
    :effect (and (not (at ?from)) (at ?to) {_BURNS}))
  (:action fill :parameters (?place) :precondition (and (at ?place) (<= (fuel) 40))
    :effect (and (increase (fuel) 2.1)))"""
_TIMED = f"""
  (:durative-action drive :parameters (?from ?to) :duration (= ?duration (/ (distance ?from ?to) 60))
    :condition (at start (and {" ".join(_NEEDS)}))
    :effect (and (at start (not (at ?from))) (at end (and (at ?to) {_BURNS}))))
  (:durative-action fill :parameters (?place) :duration (= ?duration 0.5)
    :condition (and (over all (at ?place)) (at start (<= (fuel) 40))) :effect (at end (increase (fuel) 2.1)))"""
_PROBLEM = """(define (problem day) (:domain shuttle) (:objects a b)
  (:init (at a) (= (fuel) 20) (= (used) 0) (= (distance a b) 30) (= (distance b a) 30))
  (:goal (>= (fuel) 10)) (:metric minimize (used)))"""
_ROUND = ("(drive a b)", "(fill b)", "(drive b a)", "(fill a)")


def write_task(folder: Path, timed: bool, steps: int) -> list[Path]:
    texts = {
        "domain.pddl": _DOMAIN.format(":durative-actions" * timed, _TIMED if timed else _NUMERIC),
        "problem.pddl": _PROBLEM,
        "steps.plan": "".join(f"{at}: {_ROUND[at % 4]}{' [0.5]' * timed}\n" for at in range(steps)),
    }
    for name, text in texts.items():
        (folder / name).write_text(text, encoding="utf-8")
    return [folder / name for name in texts]


def row(timed: bool, steps: int, val: str | None, runs: int) -> list[object]:
    with tempfile.TemporaryDirectory() as folder:
        domain, problem, plan = write_task(Path(folder), timed, steps)
        commands: list[Command] = [planproof("verify", "--json", "--domain", domain, "--problem", problem, plan)]
        ours, *peer = time_in_turn([*commands, [val, "-t", "0.001", domain, problem, plan]] if val else commands, runs)
    (result,) = ours.results
    agree("the verdict", result["verdict"], "valid")
    theirs = "not run" if not peer else "cannot read it" if "Bad plan description" in peer[0].output else peer[0]
    if not isinstance(theirs, str):
        value = theirs.output.partition("Final value:")[2].split()[:1]
        agree("the metric", [round(result["metric"], 3)], [round(float(each), 3) for each in value])
    return ["durative" if timed else "numeric", f"{steps:,}", ours, theirs]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--val", default=shutil.which("Validate"), help="VAL's Validate (default: the one on the PATH)")
    parser.add_argument("--steps", type=int, nargs="+", default=[100, 1_000, 9_000, 10_000])
    parser.add_argument("--runs", type=int, default=3)
    args = parser.parse_args()
    rows = [row(timed, steps, args.val, args.runs) for timed in (False, True) for steps in args.steps]
    print_table(["Actions", "Steps", "planproof (s)", "VAL (s)"], rows)


if __name__ == "__main__":
    main()

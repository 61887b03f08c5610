"""The proof engines beside NuSMV's BDD engine and beside ABC.

python -m benchmarks.proofs CORPUS --nusmv PATH [--abc PATH]
"""

from __future__ import annotations

import argparse
import json
import re
import subprocess
import tempfile
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from benchmarks.timing import Timing, agree, nusmv_script, planproof, print_table, time_in_turn

_LIMIT = 10


def against_bdds(corpus: Path, nusmv: Path, scratch: Path) -> None:
    """Each file of CORPUS/smv that has LTL or invariant specs, on those specs alone."""
    pairs: list[tuple[str, Timing, Timing]] = []
    decided: Counter[str] = Counter()
    for line in (corpus / "smv" / "expected.jsonl").read_text().splitlines():
        case = json.loads(line)
        if case["status"] != "ok" or not case["nusmv_2_5_4_agrees"]:
            continue
        if not any(spec["kind"] in ("ltl", "invar") for spec in case["specs"]):
            continue
        model = corpus / "smv" / case["file"]
        listing = subprocess.run(
            planproof("check", model, "-bmc", "--bound", 0, "--json"), capture_output=True, check=False
        )
        kinds = [spec["kind"] for spec in json.loads(listing.stdout)["specs"]]
        picks = [word for number, kind in enumerate(kinds) if kind in ("ltl", "invar") for word in ("--spec", number)]
        reordering = ["set dynamic_reorder"] * ("dynamic_reordering" in case["features"])
        script = nusmv_script(nusmv, model, [*reordering, "go", "check_ltlspec", "check_invar", "quit"], scratch)
        check = planproof("check", model, *picks, "--timeout", _LIMIT, "--json")
        ours, theirs = time_in_turn([check, script], runs=1, limit=5 + _LIMIT * len(picks) / 2)
        our_verdicts = Counter(spec["verdict"] for result in ours.results for spec in result["specs"])
        their_verdicts = Counter(re.findall(r" is (true|false)$", theirs.output, re.MULTILINE))
        decided.update(
            specs=len(picks) // 2, ours=our_verdicts["true"] + our_verdicts["false"], theirs=their_verdicts.total()
        )
        if not (ours.stopped or theirs.stopped or our_verdicts["unknown"]):
            agree(case["file"], our_verdicts, their_verdicts)
        pairs.append((case["file"], ours, theirs))
    totals = [f"{sum(pair[side].seconds for pair in pairs):.1f}" for side in (1, 2)]
    print_table(
        (f"{len(pairs)} files, {decided['specs']} specs", "Decided", "Total (s)"),
        [("planproof, auto", decided["ours"], totals[0]), ("NuSMV, BDD", decided["theirs"], totals[1])],
    )
    ratios = [theirs.seconds / ours.seconds for _, ours, theirs in pairs]
    print(
        f"planproof is faster on {sum(ratio > 1 for ratio in ratios)} of them;",
        f"the geometric mean of its speed-up is {geometric_mean(ratios):.2f}x.\n",
    )
    print_table(
        ("Slowest files", "planproof (s)", "NuSMV (s)"), sorted(pairs, key=lambda pair: -max(pair[1:]).seconds)[:6]
    )


def against_abc(corpus: Path, abc: str, scratch: Path) -> None:
    """The safety cases of CORPUS/speed. ABC is handed the finished circuit."""
    rows = []
    for line in (corpus / "speed" / "cases.jsonl").read_text().splitlines():
        case = json.loads(line)
        model, circuit = corpus / "speed" / case["file"], scratch / "model.aig"
        if not re.search(r"^INVARSPEC", model.read_text(errors="replace"), re.MULTILINE):
            continue
        subprocess.run(planproof("export", model, "-o", circuit), capture_output=True, check=True)
        commands = [
            planproof("check", model, "--engine", "bmc", "--bound", case["bound"], "--json"),
            [abc, "-c", f"read {circuit}; bmc3 -F {case['bound'] + 1}"],
            planproof("check", model, "--engine", "ic3", "--json"),
            [abc, "-c", f"read {circuit}; pdr"],
        ]
        timings = time_in_turn(commands, runs=1, limit=_LIMIT)
        for ours, theirs in (timings[:2], timings[2:]):
            if not (ours.stopped or theirs.stopped):
                agree(model.stem, ours.results[0]["specs"][0]["verdict"] == "false", "was asserted" in theirs.output)
        rows.append((model.stem, *timings))
    print_table(("Case", "bmc (s)", "ABC bmc3 (s)", "ic3 (s)", "ABC pdr (s)"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds smv/ and speed/")
    parser.add_argument("--nusmv", type=Path, help="the NuSMV executable")
    parser.add_argument("--abc", help="the ABC executable")
    args = parser.parse_args()
    if not (args.nusmv or args.abc):
        parser.error("name a peer with --nusmv or --abc")
    with tempfile.TemporaryDirectory() as scratch:
        if args.nusmv:
            against_bdds(args.corpus, args.nusmv, Path(scratch))
        if args.abc:
            against_abc(args.corpus, args.abc, Path(scratch))


if __name__ == "__main__":
    main()

"""The default engine on ten of NuSMV's mid-size examples, every spec, beside the better of NuSMV's two modes.

python -m benchmarks.whole_models CORPUS --nusmv PATH [--hard] [--limit 60]
"""

from __future__ import annotations

import argparse
import json
import re
from collections import Counter
from pathlib import Path
from statistics import geometric_mean

from benchmarks.timing import agree, planproof, print_table, time_in_turn

MODELS = (
    *("reactor/base", "brp/brp", "abp/abp8", "abp/abp10", "p-queue/p-queue", "prod-cons/prod-cons"),
    *("production-cell/production-cell", "smv-dist/dme1", "guidance/guidance", "msi/msi_wtrans"),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path, help="the folder that holds smv/nusmv-examples")
    parser.add_argument("--nusmv", type=Path, required=True, help="the NuSMV executable")
    parser.add_argument("--hard", action="store_true", help="take the files that NuSMV was recorded not to finish")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--limit", type=float, default=60, help="seconds of CPU time for each process")
    args = parser.parse_args()
    names = [f"nusmv-examples/{name}.smv" for name in MODELS]
    if args.hard:
        cases = map(json.loads, (args.corpus / "smv" / "expected.jsonl").read_text().splitlines())
        names = [case["file"] for case in cases if "bdd_timeout" in case["features"]]
    rows, ratios, decided = [], [], Counter[str]()
    for name in names:
        model = args.corpus / "smv" / name
        check = planproof("check", model, "--timeout", "inf", "--json")
        commands = [check, [args.nusmv, model], [args.nusmv, "-dynamic", model]]
        ours, *theirs = time_in_turn(commands, args.runs, args.limit)
        best = min(theirs, key=lambda timing: (timing.stopped, timing.seconds))
        specs = [] if ours.stopped else ours.results[0]["specs"]
        answers = Counter(str(spec["verdict"] if spec["value"] is None else spec["value"]) for spec in specs)
        is_decided = not (ours.stopped or answers["unknown"] or answers["unsupported"])
        decided.update(ours=is_decided, theirs=not best.stopped)
        if is_decided and not best.stopped:
            agree(name, answers, Counter(re.findall(r"^-- .* is (\w+)$", best.output, re.MULTILINE)))
            ratios.append(best.seconds / ours.seconds)
        speed_up = "undecided" if not is_decided else f"{'>' * best.stopped}{best.seconds / ours.seconds:.2f}x"
        rows.append((model.stem, len(specs) or "", ours, *theirs, speed_up))
    print_table(("Model", "Specs", "planproof (s)", "NuSMV (s)", "NuSMV `-dynamic` (s)", "Speed-up"), rows)
    print(f"Of {len(names)} files, planproof decides {decided['ours']} and NuSMV {decided['theirs']}.")
    if ratios:
        print(f"Both decide {len(ratios)}; there the geometric mean of the speed-up is {geometric_mean(ratios):.2f}x.")


if __name__ == "__main__":
    main()

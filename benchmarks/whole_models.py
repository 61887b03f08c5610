"""The default engine on ten of NuSMV's mid-size examples, every spec, beside the better of NuSMV's two modes.

python -m benchmarks.whole_models CORPUS --nusmv PATH
"""

from __future__ import annotations

import argparse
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
    parser.add_argument("--models", nargs="+", default=MODELS, help="paths in that folder, without .smv")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--limit", type=float, default=60, help="seconds by the clock for each process")
    args = parser.parse_args()
    rows, ratios = [], []
    for name in args.models:
        model = args.corpus / "smv" / "nusmv-examples" / f"{name}.smv"
        commands = [planproof("check", model, "--json"), [args.nusmv, model], [args.nusmv, "-dynamic", model]]
        ours, *theirs = time_in_turn(commands, args.runs, args.limit)
        best = min(theirs, key=lambda timing: (timing.stopped, timing.seconds))
        specs = [] if ours.stopped else ours.results[0]["specs"]
        answers = Counter(str(spec["verdict"] if spec["value"] is None else spec["value"]) for spec in specs)
        is_decided = not (ours.stopped or answers["unknown"])
        if is_decided and not best.stopped:
            agree(name, answers, Counter(re.findall(r"^-- .* is (\w+)$", best.output, re.MULTILINE)))
            ratios.append(best.seconds / ours.seconds)
        speed_up = "undecided" if not is_decided else f"{'>' * best.stopped}{best.seconds / ours.seconds:.2f}x"
        rows.append((model.stem, len(specs) or "", ours, *theirs, speed_up))
    print_table(("Model", "Specs", "planproof (s)", "NuSMV (s)", "NuSMV `-dynamic` (s)", "Speed-up"), rows)
    if ratios:
        print(f"Both decide {len(ratios)}; there the geometric mean of the speed-up is {geometric_mean(ratios):.2f}x.")


if __name__ == "__main__":
    main()

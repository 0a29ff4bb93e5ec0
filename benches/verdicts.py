#!/usr/bin/env python3
"""Measures how often `escarp compare` is wrong on this machine, with the real renderer.

Each trial makes three runs. The first is compared with the second, to count false alarms, and
with the third, whose times are all multiplied by --slowdown, to count the slowdowns caught.
"""

import argparse
import json
import subprocess
import tempfile
from collections import Counter
from pathlib import Path


def slow_down(path: Path, factor: float) -> None:
    report = json.loads(path.read_text())
    for frame in report["frames"]:
        frame["ms"] *= factor
        frame["start_ms"] *= factor
    path.write_text(json.dumps(report))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--escarp", default="target/release/escarp", help="the program")
    parser.add_argument("--count", type=int, default=20, help="trials")
    parser.add_argument("--slowdown", type=float, default=1.5)
    parser.add_argument("bench", nargs="*", help="after --, options for one run of `escarp bench`")
    args = parser.parse_args()

    def escarp(*words: str | Path) -> bytes:
        return subprocess.run([args.escarp, *words], check=True, stdout=subprocess.PIPE).stdout

    identical: Counter[str] = Counter()
    slowed: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        first, second, third = runs = [Path(folder, f"{name}.json") for name in "abc"]
        for trial in range(1, args.count + 1):
            for run in runs:
                escarp("bench", *args.bench, "--json", run)
            slow_down(third, args.slowdown)
            for tally, other in ((identical, second), (slowed, third)):
                tally[json.loads(escarp("compare", first, other, "--json"))["verdict"]] += 1
            print(f"{trial}: identical {dict(identical)}, slowed {dict(slowed)}", flush=True)
    alarms = identical["faster"] + identical["slower"]
    print(f"identical runs called different: {alarms} of {args.count}")
    print(f"slowdowns caught: {slowed['slower']} of {args.count}")


if __name__ == "__main__":
    main()

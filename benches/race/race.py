"""Race escarp against another terrain renderer at equal measured accuracy. See README.md."""

import argparse
import hashlib
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

import heightmaps
import referee
import scene as scenes

HERE = Path(__file__).resolve().parent
MAX_P99_PX = 1.0
MAX_GROSS_PER_MILLION = 20  # asked of escarp only: no cracks, holes or wrongly culled ground

# Adapter, and the range in which its detail knob is searched.
PEERS = {"ogre": ("ogre_terrain.py", 1, 16), "panda": ("panda_stm.py", 20, 640)}

Figures = dict[str, Any]
# Renders a flight at a knob setting into a folder, with images or without; gives its figures.
Runner = Callable[[Path, float, Path, bool], Figures]


def call(command: list[object]) -> None:
    """Run on the system's own drivers, so that both sides get the same Mesa."""
    env = {k: v for k, v in os.environ.items() if not k.startswith(("VK_", "LD_LIBRARY_PATH"))}
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, env=env)
    if done.returncode != 0:
        raise SystemExit(f"{done.stderr[-2000:]}\n{command[0]}: exit {done.returncode}")


def peer(adapter: str) -> Runner:
    def run(flight: Path, knob: float, out: Path, images: bool) -> Figures:
        command = [sys.executable, "-B", HERE / "peers" / adapter, flight, "--knob", knob]
        call([*command, "--out", out, *(["--depth"] if images else [])])
        result: Figures = json.loads((out / "result.json").read_text())
        return result

    return run


def escarp(binary: Path, look: str = "basic") -> Runner:
    def run(flight: Path, knob: float, out: Path, images: bool) -> Figures:
        scene = json.loads(flight.read_text())
        out.mkdir(parents=True, exist_ok=True)
        (out / "flight.json").write_text(json.dumps({"frames": scene["frames"]}))
        options = {
            "--cell-size": scene["cell_size"],
            "--height-scale": scene["height_scale"],
            "--size": "{}x{}".format(*scene["size"]),
            "--fov": scene["fov_y"],
            "--look": look,
            "--texture": flight.parent / scene["texture"] if look == "basic" else None,
            "--pixel-error": knob,
            "--flight": out / "flight.json",
            "--frames-in-flight": 1,
            "--warmup": 1,
            "--rounds": 1,
            "--json": out / "bench.json",
            "--capture": out if images else None,
            "--capture-frames": ",".join(map(str, scene["judged"])) if images else None,
        }
        words = [word for pair in options.items() if pair[1] is not None for word in pair]
        call([binary, "bench", flight.parent / scene["heightmap"], *words])
        report: Figures = json.loads((out / "bench.json").read_text())
        return report | {
            "frame_ms": [frame["ms"] for frame in report["frames"]],
            "triangles": [frame["triangles"] for frame in report["frames"]],
        }

    return run


def colour_error(folder: Path, reference: Path) -> float:
    """RMS difference, in 8-bit levels, from the full mesh's picture where both show ground."""
    squares = []
    for path in reference.glob("color-*.png"):
        number, pictures, grounds = path.stem.split("-")[1], [], []
        for side in (folder, reference):
            picture = Image.open(side / path.name).convert("RGB")
            depth = referee.read_depth(next(side.glob(f"depth-{number}.*")), picture.size)
            pictures.append(np.asarray(picture, float))
            grounds.append(np.isfinite(depth))
        squares.append(((pictures[0] - pictures[1])[grounds[0] & grounds[1]] ** 2).ravel())
    return math.sqrt(np.concatenate(squares).mean())


def judge(run: Runner, flight: Path, knob: float) -> Figures:
    reference = flight.with_suffix(".reference")
    if len(list(reference.glob("depth-*"))) < scenes.LEGS:
        peer("full_strip.py")(flight, 0, reference, True)
    with tempfile.TemporaryDirectory() as out:
        run(flight, knob, Path(out), True)
        colour = colour_error(Path(out), reference)
        return referee.score(flight, Path(out)) | {"knob": knob, "colour": round(colour, 2)}


def coarsest(
    run: Runner, flight: Path, low: float, high: float, passes: Callable[[Figures], bool]
) -> Figures:
    """The verdict at the largest knob that passes, by bisection; else at the finest one tried."""
    best = None
    for _ in range(6):
        verdict = judge(run, flight, round(math.sqrt(low * high), 3))
        if passes(verdict):
            best, low = verdict, verdict["knob"]
        else:
            high = verdict["knob"]
    return (best or verdict) | {"passes": best is not None}


def race_flight(binary: Path | None, peer_name: str, flight: Path, repeats: int) -> list[Figures]:
    """Rows for the peer, for escarp and for its full look. They are timed in turn."""
    adapter, low, high = PEERS[peer_name]
    saved = flight.with_suffix(f".{peer_name}")
    if not saved.exists():
        found = coarsest(peer(adapter), flight, low, high, lambda v: v["p99_px"] <= MAX_P99_PX)
        saved.write_text(json.dumps(found))
    theirs = json.loads(saved.read_text())
    entrants = [(peer_name, peer(adapter), theirs)]

    def as_good(verdict: Figures) -> bool:
        return bool(
            verdict["p99_px"] <= MAX_P99_PX
            and verdict["gross_per_million"] <= MAX_GROSS_PER_MILLION
            and verdict["colour"] <= theirs["colour"]
        )

    if binary:
        ours = coarsest(escarp(binary), flight, 0.25, 8, as_good)
        # The referee would take trees for errors, but the ground under them is the same.
        entrants += [("escarp", escarp(binary), ours), ("full", escarp(binary, "full"), ours)]

    with tempfile.TemporaryDirectory() as out:
        rounds = [
            [run(flight, verdict["knob"], Path(out), False) for _, run, verdict in entrants]
            for _ in range(repeats)
        ]
    return [
        verdict
        | {"name": name}
        | {key: statistics.median(r[key] for r in runs) for key in ("startup_s", "peak_rss_mb")}
        | {"ms": statistics.median(statistics.mean(r["frame_ms"]) for r in runs)}
        | {"triangles": statistics.mean(runs[0]["triangles"])}
        for (name, _, verdict), runs in zip(entrants, zip(*rounds, strict=True), strict=True)
    ]


def flights_over(ground: heightmaps.Heightmap, seed: int) -> list[Path]:
    """In a folder named after the map and seed, where the peers' settings are kept too."""
    key = ground.samples.tobytes() + repr((ground.cell_size, ground.height_scale, seed)).encode()
    return scenes.write_scenes(ground, referee.CACHE / hashlib.sha256(key).hexdigest()[:12], seed)


def race(binary: Path | None, peer_name: str, flights: list[Path], repeats: int) -> None:
    """Print the table, and the peer's time over ours, or 0 if we were less accurate."""
    print("flight name      knob      ms  triangles  p99_px  gross/M  colour  start_s  rss_mb")
    ratios = []
    for flight in flights:
        rows = race_flight(binary, peer_name, flight, repeats)
        for row in rows:
            line = (
                "{0:6} {name:6} {knob:7.2f} {ms:7.1f} {triangles:10.0f} {p99_px:7.2f}"
                " {gross_per_million:8.1f} {colour:7.2f} {startup_s:8.2f} {peak_rss_mb:7.0f}"
            )
            print(
                line.format(flight.stem, **row), "" if row["passes"] else "NOT ACCURATE", flush=True
            )
        ratios.append([rows[0]["ms"] / row["ms"] * row["passes"] for row in rows[1:]])
    for name, own in zip(("escarp", "its full look"), zip(*ratios, strict=True), strict=False):
        mean = math.prod(own) ** (1 / len(own))
        each = ", ".join(f"{f.stem} {ratio:.2f}" for f, ratio in zip(flights, own, strict=True))
        print(f"{name} is {mean:.2f}x as fast as {peer_name} ({each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("escarp", type=Path, nargs="?", help="leave out to time the peer alone")
    scenes.add_options(parser)
    parser.add_argument("--peer", choices=PEERS, default="ogre")
    parser.add_argument("--flight", choices=scenes.FLIGHTS, help="only this one")
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if args.repeats < 1:
        parser.error("--repeats must be at least 1")
    if args.escarp and not args.escarp.is_file():
        parser.error(f"there is no {args.escarp}; build it with `cargo build --release`")
    flights = flights_over(scenes.chosen_map(parser, args), args.seed)
    chosen = [flight for flight in flights if args.flight in (None, flight.stem)]
    race(args.escarp and args.escarp.resolve(), args.peer, chosen, args.repeats)


if __name__ == "__main__":
    main()

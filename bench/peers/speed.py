"""Builds the benchmarks, runs them and their peers on the same data, and prints the ratios."""

import argparse
import hashlib
import importlib
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from report import Row, Run, markdown

if TYPE_CHECKING:
    from harness import Timing

PEERS = Path(__file__).parent
BUILD = PEERS.parent.parent / "build"


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def build(preset: str, wanted: set[str]) -> list[str]:
    """Builds the wanted areas, or all, and returns those that this preset has."""
    subprocess.run(["cmake", "--preset", preset], check=True, stdout=subprocess.DEVNULL)
    areas = (BUILD / preset / "bench/areas.txt").read_text().split()
    areas = [area for area in areas if not wanted or area in wanted | {"machine"}]
    if areas:
        command = ["cmake", "--build", "--preset", preset, "--target"]
        subprocess.run(command + [f"bench-{area}" for area in areas], check=True, stdout=sys.stderr)
    return areas


def program(preset: str, area: str) -> Path:
    return BUILD / preset / "bin" / f"bench-{area}"


def measure(preset: str, area: str, name: str, share: Path | None = None) -> Row | None:
    """Runs one row in a process of its own, so that the peak memory is the row's."""
    exactly = "^" + re.sub(r"([][().*+?^$|{}\\])", r"\\\1", name) + "$"
    flags = [f"--benchmark_filter={exactly}", "--benchmark_format=json"]
    # Sharing expands the features, so it is a separate, short run.
    flags.append(f"--benchmark_min_time={1e-9 if share else 0.4}")
    environment = os.environ | ({"ATL_BENCH_SHARE": str(share)} if share else {})
    with subprocess.Popen([program(preset, area), *flags], stdout=subprocess.PIPE, env=environment) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{area}/{name} failed in the {preset} build")
    (found,) = json.loads(output)["benchmarks"]
    if found.get("error_occurred"):
        say(f"  skipped: {found['error_message']}")
        return None
    seconds = found["real_time" if found["wall_clock"] else "cpu_time"] / 1e3
    unit, against = found["label"].split("|")
    run = Run(seconds, usage.ru_maxrss / 1024, found)
    return Row(area, name.removesuffix("/real_time"), unit, against, run)


def best_run(preset: str, area: str, name: str) -> Row | None:
    """The fastest of three runs, or of fewer if they are slow."""
    started = time.monotonic()
    best = measure(preset, area, name)
    for _ in range(2):
        if best and time.monotonic() - started < 8 and (again := measure(preset, area, name)):
            best = min(best, again, key=lambda row: row.native.seconds)
    return best


def run_peers(row: Row, name: str, reuse: bool) -> list["Timing"]:
    # Imported late, because a child's peak memory starts from its parent's.
    from harness import Data, Timing

    with tempfile.TemporaryDirectory(dir=BUILD) as temporary:
        folder = Path(temporary)
        measure("release", row.area, name, share=folder)
        files = sorted(folder.iterdir())
        if not files:
            return []
        digest = hashlib.sha256(row.name.encode())
        for file in files:
            digest.update(file.read_bytes())
        saved = BUILD / "peer-timings" / f"{row.area}-{digest.hexdigest()[:16]}.json"
        if reuse and saved.exists():
            return [Timing(**each) for each in json.loads(saved.read_text())]
        timings = list(importlib.import_module(row.area).peers(row.name, Data(folder)))
    saved.parent.mkdir(exist_ok=True)
    saved.write_text(json.dumps([asdict(each) for each in timings]))
    return timings


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench/speed", description=__doc__)
    parser.add_argument(
        "filters", nargs="*", metavar="AREA[/TEXT]", help="an area, or its rows that contain TEXT"
    )
    parser.add_argument("--native-only", action="store_true", help="leave out the portable build")
    parser.add_argument("--build-only", action="store_true", help="run nothing")
    parser.add_argument(
        "--reuse-peers", action="store_true", help="take the peers' last timings on the same data"
    )
    return parser.parse_args()


def main() -> None:
    options = arguments()
    filters = [each.partition("/")[::2] for each in options.filters]
    wanted = {area for area, _ in filters}
    areas = build("release", wanted)
    if unknown := wanted - set(areas):
        sys.exit(f"there is no area called {', '.join(sorted(unknown))}: see bench/CMakeLists.txt")
    portable = [] if options.native_only else build("portable", wanted)
    if options.build_only:
        return

    rows: list[tuple[str, Row]] = []
    for area in areas:
        texts = [text for each, text in filters if each == area] or [""]
        listing = [str(program("release", area)), "--benchmark_list_tests"]
        for name in subprocess.check_output(listing, text=True).splitlines():
            if not any(text in name for text in texts):
                continue
            say(f"{area}/{name}")
            if row := best_run("release", area, name):
                if area in portable and (plain := best_run("portable", area, name)):
                    row.portable = plain.native
                rows.append((name, row))
    for name, row in rows:
        if not row.against and (PEERS / f"{row.area}.py").exists():
            say(f"peers of {row.area}/{name}")
            row.peers = run_peers(row, name, options.reuse_peers)

    print(markdown([row for _, row in rows]))
    if faults := [
        f"{row.area}/{row.name} is less accurate than {peer}"
        for _, row in rows
        for peer in row.more_accurate_peers()
    ]:
        sys.exit("\n".join(faults))


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as failure:
        sys.exit(str(failure))

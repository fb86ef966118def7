"""The results of bench/speed, and their table."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from harness import Timing

HEADINGS = [
    "Work",
    "Native",
    "Portable",
    "Against",
    "Ratio",
    "Ratio, portable",
    "Error: atl, peer",
    "Share of peak",
    "Memory",
]


@dataclass
class Run:
    """One row in one build."""

    seconds: float
    megabytes: float
    counters: dict[str, float]

    @property
    def per_item(self) -> float:
        return self.seconds / self.counters.get("items", 1)


@dataclass
class Row:
    area: str
    name: str
    unit: str
    against: str
    native: Run
    portable: Run | None = None
    peers: list["Timing"] = field(default_factory=list)

    def more_accurate_peers(self) -> list[str]:
        runs = [run for run in (self.native, self.portable) if run]
        error = max(run.counters.get("error", 0) for run in runs)
        return [
            each.peer
            for each in self.peers
            if each.error is not None and error > each.error * (1 + each.tolerance)
        ]


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,g}"


def duration(seconds: float) -> str:
    units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")]
    scale, unit = next((each for each in units if seconds >= each[0]), units[-1])
    return f"{rounded(seconds / scale)} {unit}"


def cells(row: Row, area: dict[str, Row], peaks: dict[str, float]) -> list[str]:
    runs = [row.native, row.portable]
    peers = sorted((each.seconds / each.items, each.peer, each.error) for each in row.peers)
    against = ", ".join(f"{peer} {duration(seconds)}" for seconds, peer, _ in peers)
    rivals = [peers[0][0] if peers else None] * 2
    if other := area.get(row.against):
        against = other.name
        rivals = [run.per_item if run else None for run in (other.native, other.portable)]
    errors = [row.native.counters.get("error"), peers[0][2] if peers else None]
    shares = [
        f"{100 * row.native.counters[kind] / row.native.seconds / peak:.2g}%"
        for kind, peak in peaks.items()
        if kind in row.native.counters and not row.against  # a row on 2 threads has another peak
    ]
    return [
        row.name + (f", per {row.unit}" if row.unit else ""),
        *(duration(run.per_item) if run else "" for run in runs),
        against,
        *(
            f"{rounded(rival / run.per_item)}x" if run and rival else ""
            for run, rival in zip(runs, rivals, strict=True)
        ),
        ", ".join(rounded(error) for error in errors if error is not None),
        ", ".join(shares),
        f"{row.native.megabytes:.0f} MB",
    ]


def markdown(rows: list[Row]) -> str:
    """One table per area, without its empty columns. Ratios are to the fastest peer."""
    areas: dict[str, dict[str, Row]] = {}
    for row in rows:
        areas.setdefault(row.area, {})[row.name] = row
    peaks = {name: 1 / row.native.per_item for name, row in areas.pop("machine").items()}
    lines = [
        (
            f"Peak of one core: {peaks['flops'] / 1e9:.0f} GFLOP/s in single precision, "
            f"{peaks['lane_operations'] / 1e9:.0f} billion integer operations on 32-bit lanes."
        )
    ]
    for name, area in areas.items():
        body = [cells(row, area, peaks) for row in area.values()]
        used = [i for i in range(len(HEADINGS)) if any(line[i] for line in body)]
        table = [HEADINGS, ["---"] * len(HEADINGS), *body]
        lines += ["", f"### {name}", ""]
        lines += ["| " + " | ".join(line[i] for i in used) + " |" for line in table]
    return "\n".join(lines)

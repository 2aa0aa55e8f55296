"""What the benchmarks that need a real GPU share: running gpuperf-mpi and its peers."""

import argparse
import json
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

GIB = 2**30
CORE_TESTS = "stream,overlap,alignment,unified,matadd"
BABELSTREAMS = "cuda-stream", "cuda-tuned-stream"
AS_ROOT = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"}


@dataclass
class Process:
    output: str
    seconds: float
    peak_bytes: int  # of its largest process
    status: int

    def numbers(self, pattern: str) -> list[float]:
        found = [float(text) for text in re.findall(pattern, self.output)]
        if not found:
            raise SystemExit(f"no match for {pattern} in:\n{self.output}")
        return found


@dataclass
class Run(Process):
    """Of gpuperf-mpi. Figures and times are rank 0's."""

    figures: dict[str, float]
    test_seconds: dict[str, float]
    results: str


def execute(*command: str | Path, allowed: Sequence[int] = (0,)) -> Process:
    start = time.monotonic()
    with tempfile.TemporaryFile("w+") as log:
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | AS_ROOT
        )
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        seconds = time.monotonic() - start
        log.seek(0)
        process = Process(log.read(), seconds, usage.ru_maxrss * 1024, child.returncode)
    if process.status not in allowed:
        raise SystemExit(f"{command} exited with {process.status}:\n{process.output}")
    return process


class Bench:
    def __init__(self, description: str | None, parts: Iterable[str]) -> None:
        names = list(parts)
        parser = argparse.ArgumentParser(description=description)
        parser.add_argument("build", type=Path, help="the folder that holds gpuperf-mpi")
        parser.add_argument("peers", type=Path, help="the folder of the peers' binaries")
        parser.add_argument("--rounds", type=int, default=5, help="runs of each, for a median")
        parser.add_argument("--only", nargs="+", choices=names, default=names)
        parser.add_argument("--keep", type=Path, help="append all of our results to this file")
        arguments = parser.parse_args()
        self.build: Path = arguments.build.resolve()
        self.peers: Path = arguments.peers.resolve()
        self.rounds: int = arguments.rounds
        self.parts: list[str] = arguments.only
        self.keep: Path = arguments.keep or Path(os.devnull)
        card = execute("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader")
        print(card.output.splitlines()[0], flush=True)

    def ours(self, *options: str, ranks: int = 1, allowed: Sequence[int] = (0,)) -> Run:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "run.jsonl")
            program = self.build / "gpuperf-mpi"
            launch = ["mpirun", "-np", str(ranks)]
            process = execute(*launch, program, "-q", "-o", path, *options, allowed=allowed)
            results = path.read_text()
        with self.keep.open("a") as kept:
            kept.write(results)
        records = [json.loads(line) for line in results.splitlines()]
        own = [r for r in records if r["type"] in ("result", "link") and r["rank"] == 0]
        return Run(
            **vars(process),
            figures={k: v["value"] for r in own for k, v in r.get("metrics", {}).items()},
            test_seconds={r["test"]: r.get("seconds", 0) for r in reversed(own)},
            results=results,
        )

    def test(self, name: str, **settings: object) -> Run:
        return self.ours("--tests", name, *(f"--set={name}.{k}={v}" for k, v in settings.items()))

    def peer(self, name: str, *options: object) -> Process:
        return execute(self.peers / name, *map(str, options))

    def superbench(self, program: str, size: int, *options: str) -> Process:
        return self.peer(program, "--size", size, "--num_warm_up", 20, "--num_loops", 100, *options)

    def babelstream(self, program: str, size: int, *options: str) -> dict[str, float]:
        elements = size // (4 if "--float" in options else 8)
        process = self.peer(program, "--arraysize", elements, "--csv", "--gigabytes", *options)
        names = {"copy": "Copy", "scale": "Mul", "add": "Add", "triad": "Triad", "dot": "Dot"}
        return {k: process.numbers(rf"\n{v},\d+,\d+,\d+,([\d.]+)")[0] for k, v in names.items()}

    def best_stream(self, size: int, kind: str = "double") -> dict[str, float]:
        """For each operation, the highest rate of any peer."""
        options = ["--float"] if kind == "float" else []
        rates = [self.babelstream(program, size, *options) for program in BABELSTREAMS]
        tuned = self.superbench("gpu_stream-tuned", size, "--data_type", kind)
        rates.append(
            {
                name: tuned.numbers(rf"\nSTREAM_{name.upper()}_{kind}\t([\d.]+)")[0]
                for name in ("copy", "scale", "add", "triad")
            }
        )
        return {name: max(rate.get(name, 0) for rate in rates) for name in rates[0]}


def row(*cells: object) -> None:
    texts = (f"{cell:.5g}" if isinstance(cell, float) else str(cell) for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)

"""Shapegate against its peers, on fresh inputs: python -m benchmarks.compare [ROW...]

Needs mlir-opt-22, curl, GNU time and, for the `core` row, wrk. Each round has a new input.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks import inputs
from benchmarks.load import throughput
from benchmarks.timing import (
    SHAPEGATE,
    Client,
    in_turn,
    mlir_opt,
    mlir_opt_command,
    peak_megabytes,
    timed,
    verify_report,
)
from tests.live_server import live_server

ROUNDS = 9
STRICT = [
    "--tosa-attach-target=specification_version=1.0 level=8k profiles=pro_int,pro_fp",
    "--tosa-validate=strict-op-spec-alignment",
]
STRICT_QUERY = "&tosa_version=1.0&tosa_level=8k&tosa_profiles=pro_int,pro_fp"


def show(work, theirs, ours, target, unit="ms", scale=1000):
    ratio = theirs / ours
    figures = f"{theirs * scale:,.4g} {unit} | {ours * scale:,.4g} {unit} | {ratio:,.1f}x"
    goal = f"{target}x{'' if ratio >= target else ', missed'}" if target else "none"
    print(f"| {work} | {figures} | {goal} |", flush=True)


class Bench:
    def __init__(self, chance, folder, server):
        self.chance, self.folder, self.server = chance, folder, server

    def client(self):
        return closing(Client(self.server.port))

    def save(self, made):
        paths = [self.folder / f"{number}{each.suffix}" for number, each in enumerate(made)]
        for path, each in zip(paths, made, strict=True):
            path.write_bytes(each.contents)
        return paths

    def single_ops(self, count):
        ops = [inputs.concat(self.chance) for _ in range(count)]
        bodies = [json.dumps(op).encode() for op in ops]

        def verify(number, answer):
            assert json.loads(answer)["result"]["type"] == ops[number]["result"]["type"]

        return ops, bodies, verify

    def kept_alive(self):
        ops, bodies, verify = self.single_ops(ROUNDS * 200)
        paths, theirs, ours = self.save([inputs.concats_as_mlir([op]) for op in ops[::200]]), [], []
        with self.client() as client:
            for number, body in enumerate(bodies):
                if number % 200 == 0:
                    theirs.append(timed(partial(mlir_opt, paths[number // 200]))[0])
                seconds, answer = timed(partial(client.post, "/v1/concat/infer", body))
                verify(number, answer)
                ours.append(seconds)
        show("One op, kept-alive connection", *map(statistics.median, (theirs, ours)), 50)

    def curl(self):
        ops, bodies, verify = self.single_ops(41)
        paths = self.save([inputs.concats_as_mlir([op]) for op in ops])
        command = [
            "curl",
            "-sS",
            "--fail-with-body",
            f"{self.server.url}/v1/concat/infer",
            "--json",
        ]
        times = in_turn(
            lambda n: mlir_opt(paths[n]),
            lambda n: subprocess.check_output([*command, bodies[n]]),
            40,
            verify,
        )
        show("One op, by a new curl process", *times, 3)

    def batch(self):
        rounds = [[inputs.concat(self.chance) for _ in range(10_000)] for _ in range(ROUNDS + 1)]
        paths = self.save([inputs.concats_as_mlir(ops) for ops in rounds])
        bodies = [inputs.batch(ops) for ops in rounds]

        def verify(number, answer):
            results = [op["result"]["type"] for op in verify_report(answer, bodies[number])["ops"]]
            assert results == [op["result"]["type"] for op in rounds[number]]

        with self.client() as client:
            times = in_turn(
                lambda n: mlir_opt(paths[n]),
                lambda n: client.post("/v1/batch", bodies[n].contents),
                ROUNDS,
                verify,
            )
        show("10,000 distinct concats as a JSON batch", *times, 2)

    def files(self, work, make, target, peer=mlir_opt, query=""):
        made = [make(self.chance) for _ in range(ROUNDS + 1)]
        paths = self.save(made)
        with self.client() as client:
            times = in_turn(
                lambda n: peer(paths[n]),
                lambda n: client.upload(f"/v1/file/check?name={paths[n].name}{query}", paths[n]),
                ROUNDS,
                lambda n, answer: verify_report(answer, made[n]),
            )
        show(work, *times, target)
        return paths

    def module(self):
        self.files("A 50,000-op module, 5% concats", partial(inputs.module, count=50_000), 2)

    def weights(self):
        path = self.files(
            "A 50 MB model, nearly all weights", partial(inputs.weights, megabytes=50), 2
        )[0]
        theirs = peak_megabytes(mlir_opt_command(path))
        with live_server() as fresh, closing(Client(fresh.port)) as client:
            processes = [fresh.process, *fresh.workers()]
            before = [_peak(process.pid) for process in processes]
            client.upload("/v1/file/check", path)
            after = [_peak(process.pid) for process in processes]
        show(
            "The same: peak memory of the worker that checks it", theirs, max(after[1:]), 2, "MB", 1
        )
        command = peak_megabytes([SHAPEGATE, "check", path])
        show("The same: peak memory of `shapegate check`", theirs, command, 2, "MB", 1)
        show("The same: peak memory of the whole service", theirs, sum(after), 2, "MB", 1)
        show("The same: memory that the request adds", theirs, sum(after) - sum(before), 2, "MB", 1)

    def indices(self):
        for form, target in (("decimal", 6), ("hex", 8)):
            make = partial(inputs.scatter, count=10**6, form=form)
            work = f"1M scatter indices, {form}"
            self.files(work, make, target, lambda path: mlir_opt(path, *STRICT), STRICT_QUERY)

    def onnx(self):
        import onnx

        make, check = partial(inputs.onnx_model, megabytes=40), onnx.checker.check_model
        work = "A 40 MB ONNX model, against"
        self.files(f"{work} load and full check", make, 2, lambda p: check(onnx.load(p), True))
        self.files(f"{work} the full check by path", make, None, lambda path: check(path, True))

    def core(self):
        theirs, ours = throughput.costs()
        show("CPU time per request on one core", theirs, ours, 1, "µs", 1)

    def folder_of_exports(self):
        made = [inputs.export(self.chance) for _ in range(100)]
        folder = self.folder / "exports"
        folder.mkdir()
        paths = [path.rename(folder / path.name) for path in self.save(made)]
        whole = inputs.Input(b"", sum(each.ops for each in made))
        times = in_turn(
            lambda _: [mlir_opt(path) for path in paths],
            lambda _: subprocess.check_output([SHAPEGATE, "check", folder, "--format", "json"]),
            3,
            lambda _, answer: verify_report(answer, whole),
        )
        show("`shapegate check` on 100 MLIR exports", *times, 4)

    def cold(self):
        for kind, made in (
            ("MLIR", inputs.export(self.chance)),
            ("JSON", inputs.batch([inputs.concat(self.chance)])),
            ("ONNX", inputs.onnx_model(self.chance, 1)),
        ):
            command = [SHAPEGATE, "check", *self.save([made]), "--format", "json"]
            times = in_turn(
                lambda _: subprocess.run([sys.executable, "-c", "import fastapi"], check=True),
                lambda _, command=command: subprocess.check_output(command),
                ROUNDS,
                lambda _, answer, made=made: verify_report(answer, made),
            )
            show(f"`shapegate check` on one small {kind} file, cold", *times, 1)


def _peak(pid):
    return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


ROWS = ["kept_alive", "curl", "batch", "module", "weights", "indices", "onnx", "core"]
ROWS += ["folder_of_exports", "cold"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}")
    parser.add_argument("--seed", type=int)
    arguments = parser.parse_args()
    chance = inputs.new_chance(arguments.seed)
    print("| Work | Peer | Shapegate | Ratio | Target |\n|---|---|---|---|---|")
    with live_server() as server:
        for row in arguments.rows or ROWS:
            with tempfile.TemporaryDirectory() as folder:
                getattr(Bench(chance, Path(folder), server), row)()


if __name__ == "__main__":
    main()

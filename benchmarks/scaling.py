"""Other work, through each interface and at two sizes: python -m benchmarks.scaling [WORD...]

Times are the best of five, in milliseconds. The last columns give how time and memory grow when
the input is ten times the size.
"""

import json
import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import closing
from functools import partial
from pathlib import Path

import shapegate
from benchmarks import inputs
from benchmarks.timing import SHAPEGATE, Client, timed, verify_report
from tests.live_server import live_server


def batch_of(make, verdict="valid"):
    return lambda chance, count: inputs.batch([make(chance) for _ in range(count)], verdict)


def concats(op, **fields):
    return batch_of(lambda chance: inputs.concat(chance, op) | fields)


def onnx_concat(chance):
    parts = [{"shape": ["batch", chance.randint(1, 512)], "dtype": "float32"} for _ in range(5)]
    return {"op": "onnx.Concat", "axis": -1, "inputs": parts}


WORK = [
    ("tensor.concat ops, JSON", concats("tensor.concat"), 10_000),
    (
        "tosa.concat ops with a target, JSON",
        concats("tosa.concat", tosa={"level": "none", "extensions": ["bf16"]}),
        10_000,
    ),
    ("stablehlo.concatenate ops, JSON", concats("stablehlo.concatenate"), 10_000),
    ("ttnn.concat ops, JSON", batch_of(inputs.ttnn_concat), 10_000),
    ("onnx.Concat ops, JSON", batch_of(onnx_concat), 10_000),
    ("invalid concats, JSON", batch_of(partial(inputs.concat, broken=True), "invalid"), 10_000),
    ("inputs to one concat, JSON", inputs.many_inputs, 10_000),
    ("indices, JSON", partial(inputs.scatter, form="json"), 1_000_000),
    ("windows of 1,000, StableHLO JSON", inputs.wide_windows, 100_000),
    ("ops in one index chain, MLIR", inputs.chain, 10_000),
    ("stablehlo.scatter ops, MLIR", partial(inputs.scatters, dialect="stablehlo"), 2000),
    ("tm_tensor.scatter ops, MLIR", partial(inputs.scatters, dialect="tm_tensor"), 2000),
    ("ops, 5% invalid concats, MLIR", partial(inputs.module, broken=True), 50_000),
    ("ops, 5% invalid concats, MLIR to SARIF", partial(inputs.module, broken=True), 50_000),
    ("MB of weights, MLIR", inputs.weights, 200),
    ("MB of weights, ONNX", inputs.onnx_model, 200),
]


def best(action, verify):
    runs = [timed(action) for _ in range(5)]
    verify(runs[-1][1])
    return min(seconds for seconds, _ in runs) * 1000


def measure(client, path, made, output):
    """Milliseconds over HTTP, by the command and by the library; and the library's peak bytes."""

    def verify(answer):
        if output == "sarif":
            assert len(json.loads(answer)["runs"][0]["results"]) == made.ops
        else:
            verify_report(answer, made)

    command = [SHAPEGATE, "check", path, "--format", output]
    times = [
        best(partial(client.upload, f"/v1/file/check?format={output}", path), verify),
        best(lambda: subprocess.run(command, capture_output=True, check=False).stdout, verify),
        best(
            partial(shapegate.check_file, path),
            lambda report: verify_report(report.model_dump_json(exclude_none=True), made),
        ),
    ]
    tracemalloc.start()
    shapegate.check_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return *times, peak


def main(words):
    chance = inputs.new_chance()
    print("| Work | HTTP | Command | Library | Time x10 (HTTP) | Memory x10 (library) |")
    print("|---|---|---|---|---|---|")
    with live_server() as server, tempfile.TemporaryDirectory() as folder:
        for work, make, size in WORK:
            if words and not any(word in work for word in words):
                continue
            figures = []
            for count in (size // 10, size):
                made = make(chance, count)
                path = Path(folder, "input").with_suffix(made.suffix)
                path.write_bytes(made.contents)
                with closing(Client(server.port)) as client:
                    figures.append(
                        measure(client, path, made, "sarif" if "SARIF" in work else "json")
                    )
            small, large = figures
            times = " | ".join(f"{time:,.0f}" for time in large[:3])
            growth = f"{large[0] / small[0]:.1f} | {large[3] / small[3]:.1f}"
            print(f"| {size:,} {work} | {times} | {growth} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])

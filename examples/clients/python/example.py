"""Calls Shapegate through a client made by openapi-python-client: example.py URL FILE."""

import base64
import sys
from pathlib import Path

from shapegate_client import Client
from shapegate_client.api.checks import check_batch, check_sources, infer_concat, validate_scatter
from shapegate_client.models import Batch, Concat, ConcatOp, Operand, Source, Sources, TosaScatter

client = Client(base_url=sys.argv[1])
file = Path(sys.argv[2])

concat = Concat(
    op=ConcatOp.TENSOR_CONCAT,
    axis=0,
    inputs=[Operand(type_="tensor<3x4xf32>"), Operand(shape=[5, "?"], dtype="f32")],
)
joined = infer_concat.sync(client=client, body=concat)
print("concat:", joined.verdict, joined.result.type_)

scatter = TosaScatter(
    op="tosa.scatter",
    data=Operand(type_="tensor<1x8x3xf32>"),
    indices=Operand(type_="tensor<1x3xi32>", values=[2, 6, 2]),
    updates=Operand(type_="tensor<1x3x3xf32>"),
)
scattered = validate_scatter.sync(client=client, body=scatter)
print("scatter:", scattered.verdict, scattered.diagnostics[0].rule)

batch = check_batch.sync(client=client, body=Batch(ops=[concat, scatter]))
print("batch:", *(op.verdict for op in batch.ops))

source = Source(name=file.name, base64=base64.b64encode(file.read_bytes()).decode())
report = check_sources.sync(client=client, body=Sources(sources=[source]))
print("file:", report.verdict, report.ops[0].location.file)

concat.inputs[0].type_ = "tensor<3x"
problem = infer_concat.sync(client=client, body=concat)
print("error:", problem.status, problem.pointer)

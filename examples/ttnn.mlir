// The verifier accepts this concat, but TT-NN refuses to join a sharded and an interleaved input.
#dram = #ttnn.buffer_type<dram>
#l1 = #ttnn.buffer_type<l1>
#sharded = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <2x1>, memref<1x2x!ttcore.tile<32x32, bf16>, #l1>, <height_sharded>, core_ranges = <[#ttnn.core_range<(0, 0), (1, 0)>]>>
#interleaved = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<2x2x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>
#joined = #ttnn.ttnn_layout<(d0, d1) -> (d0, d1), <1x1>, memref<2x4x!ttcore.tile<32x32, bf16>, #dram>, <interleaved>>

func.func @skip_connection(%skip: tensor<64x64xbf16, #sharded>, %up: tensor<64x64xbf16, #interleaved>) -> tensor<64x128xbf16, #joined> {
  %0 = "ttnn.concat"(%skip, %up) <{dim = 1 : si32}> : (tensor<64x64xbf16, #sharded>, tensor<64x64xbf16, #interleaved>) -> tensor<64x128xbf16, #joined>
  return %0 : tensor<64x128xbf16, #joined>
}

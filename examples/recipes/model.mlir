func.func @append(%cache: tensor<1x7x4xf32>, %new: tensor<1x1x4xf32>) -> tensor<1x8x4xf32> {
  %0 = tosa.concat %cache, %new {axis = 1 : i32} : (tensor<1x7x4xf32>, tensor<1x1x4xf32>) -> tensor<1x8x4xf32>
  return %0 : tensor<1x8x4xf32>
}

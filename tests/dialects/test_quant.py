from support.lone_ops import each_line, in_function, in_functions
from support.mlir import check_error, check_valid


def test_valid_casts():
    check_valid(in_functions("""
%r = quant.qcast %a : f32 to !quant.uniform<i8:f32, 2.0>
%r = quant.qcast %a : tensor<2x?xf16> to tensor<2x?x!quant.uniform<u8<1:200>:f16, 2.5e-1:-3>>
%r = quant.dcast %a : tensor<4x2x!quant.uniform<i8:f32:1, {2.0:1, 3.0}>> to tensor<4x2xf32>
%r = quant.dcast %a : tensor<2x4x!quant.uniform<i4:f32:{0:1, 1:2}, {{2.0, 3.0:1}, {1.0, 0x3FF0000000000000}}>> to tensor<2x4xf32>
%r = quant.scast %a : tensor<3xi8> to tensor<3x!quant.uniform<u8:f32:0, {1.0, 2.0, 3.0}>>
%r = quant.scast %a : !quant.any<i16<-8:7>:f32> to i16
%r = quant.scast %a : i8 to !quant<any<i8>>
%r = quant.qcast %a : f32 to !quant.calibrated<f32<-1.0:1.5>>
"""))  # noqa: E501  # fmt: skip


@each_line("""
%r = quant.qcast %a : f16 to !quant.uniform<i8:f32, 2.0> // error: the expressed type f32
%r = quant.scast %a : i16 to !quant.uniform<i8:f32, 2.0> // error: the storage type i8
%r = quant.qcast %a : f32 to !quant.uniform<i8:f32:0, {2.0}> // error: expects a tensor
%r = quant.qcast %a : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32:1, {2.0}>> // error: below the rank 1
%r = quant.qcast %a : tensor<2xf32> to tensor<2x!quant.uniform<i8:f32:0, {2.0}>> // error: the shape [2]
%r = quant.qcast %a : tensor<3xf32> to tensor<3x!quant.uniform<i8:f32:{0:2}, {2.0}>> // error: the block size 2
%r = quant.qcast %a : f32 to !quant.uniform<i8:f32, 2> // error: a float such as 1.0
%r = quant.qcast %a : f32 to !quant.uniform<i8:f32, -2.0> // error: a positive scale
%r = quant.qcast %a : f32 to !quant.uniform<i8<0:255>:f32, 2.0> // error: within -128:127
%r = quant.qcast %a : f32 to !quant.uniform<i64:f32, 2.0> // error: 1 to 32 bits
%r = quant.qcast %a : f32 to !quant.uniform<i8:i32, 2.0> // error: the float type
%r = quant.qcast %a : f32 to !quant.calibrated<f32<1.0:0.5>> // error: a minimum below the maximum
""")
def test_errors(op):
    check_error(in_function(op))

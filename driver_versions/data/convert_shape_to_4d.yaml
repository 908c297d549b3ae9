# The operators that the ConvertShapeTo4D pass handles, by the compiler's own names for them.
# Basis: source. openvinotoolkit/npu_compiler, convert_shape_to_4d.cpp at each release.
# Up to UD2024.24 Gather is registered for the older NPU 30XX only.
PV1.2023:
  added: [Abs, Acos, Acosh, Add, And, Asin, Asinh, Atan, Atanh, Clamp, Convert, Cos, Cosh, Divide,
    Elu, Equal, Exp, FakeQuantize, Floor, FloorMod, Gather, Gelu, Greater, GreaterEqual, HSwish,
    Interpolate, LeakyRelu, Less, LessEqual, LogicalNot, LogicalOr, LogicalXor, MVN6, Maximum,
    Minimum, Multiply, NotEqual, PRelu, Power, ReLU, ScaleShift, Select, Sigmoid, Sin, Sinh,
    SoftMax, Sqrt, StridedSlice, Subtract, Swish, Tanh, TopK, Transpose]
PV2.2023:
  added: [SquaredDifference]
UD2024.08:
  added: [Concat, Mod]
UD2024.24:
  added: [Accumulate, BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, Broadcast, MatMul, ReduceL1,
    ReduceL2, ReduceLogicalAnd, ReduceLogicalOr, ReduceMax, ReduceMean, ReduceMin, ReduceProd,
    ReduceSum, Tile]
UD2024.32:
  added: [LSTMGates, Log, LogSoftmax, Round]
  removed: [Gather]
UD2024.36:
  added: [LSTMCell]
UD2024.44:
  added: [Erf, Gather, LSTMSequence]
UD2025.04:
  added: [DynamicDequantize, GatherElements, Mish, RMS]
UD2025.18:
  added: [GRUGates, GatherND, RandomUniform, SDPA, Split]
UD2025.24:
  added: [DynamicQuantize, FakeConvert, Roll, Sign]
UD2025.28:
  added: [Dequantize, Quantize, QuantizeCast, Reverse]
UD2025.32:
  added: [NormalizeL2]
UD2025.38:
  added: [SoftPlus]
UD2025.44:
  added: [FlashSDPA, ReverseSequence, SDPAExtended]
UD2025.48:
  added: [ReduceMeanSquare]
UD2026.08:
  added: [IsInf, Pad, ScatterElementsUpdate]
  removed: [Accumulate]
UD2026.12:
  added: [ReduceSquare, SoftSign]
  removed: [ReduceMeanSquare]
UD2026.20:
  added: [Attention, BitwiseLeftShift, BitwiseRightShift, CumSum, IsFinite]
  removed: [SDPAExtended]

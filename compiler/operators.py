"""Families of OpenVINO operators, so that passes ask about properties and not about names."""

import math

from xpusim.compiler.graph import Node


def _family(names: str) -> frozenset[str]:
    return frozenset(names.split())


# The same bytes under another shape.
VIEWS = _family("Reshape Squeeze Unsqueeze Identity")

# One data input; any others are scalar parameters.
UNARY = _family("""
    Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceiling Clamp Convert Cos Cosh Elu Erf ErfInv
    Exp Floor Gelu HSigmoid HSwish HardSigmoid IsFinite IsInf IsNaN Log LogicalNot Mish Negative
    Relu Round Selu Sigmoid Sign Sin Sinh SoftPlus SoftSign Sqrt Swish Tan Tanh""")

COMPARISONS = _family("Equal Greater GreaterEqual Less LessEqual NotEqual")

BINARY = COMPARISONS | _family("""
    Add Atan2 BitwiseAnd BitwiseLeftShift BitwiseOr BitwiseRightShift BitwiseXor Divide FloorMod
    LogicalAnd LogicalOr LogicalXor Maximum Minimum Mod Multiply Power SquaredDifference Subtract
    Xor""")

# Every input broadcasts against the others.
BROADCASTING = BINARY | _family("FakeQuantize Select")

ELEMENTWISE = UNARY | BROADCASTING | _family("PRelu FakeConvert")

REDUCTIONS = _family("""
    ReduceL1 ReduceL2 ReduceLogicalAnd ReduceLogicalOr ReduceMax ReduceMean ReduceMin ReduceProd
    ReduceSum""")

TRANSPOSED_CONVOLUTIONS = _family("ConvolutionBackpropData GroupConvolutionBackpropData")
CONVOLUTIONS = TRANSPOSED_CONVOLUTIONS | _family("Convolution GroupConvolution")
POOLS = _family("AvgPool MaxPool")

NORMALISATIONS = _family("GroupNormalization LogSoftmax LRN MVN NormalizeL2 Softmax")

# They copy elements of their first input (Concat: of all) and compute nothing.
MOVEMENTS = _family("""
    BatchToSpace Broadcast Concat DepthToSpace Gather GatherElements GatherND Pad Reverse Roll
    ShuffleChannels Slice SpaceToBatch SpaceToDepth Split StridedSlice Tile Transpose
    VariadicSplit""")

RECURRENT = _family("GRUCell GRUSequence LSTMCell LSTMSequence RNNCell RNNSequence")
CONTROL_FLOW = _family("If Loop TensorIterator")
STATEFUL = _family("Assign ReadValue")
RANDOM = _family("Multinomial RandomUniform")


def is_even_local_norm(node: Node) -> bool:
    """An LRN across channels whose window has no middle."""
    return node.op == "LRN" and node.attrs["size"] % 2 == 0 and node.inputs[1].integers() == [1]


def multiply_adds(node: Node) -> int:
    """The multiply-adds of a convolution, product, attention or recurrent node; otherwise 0."""
    op = node.op
    if op == "MatMul":
        left = node.inputs[0].max_shape or (1,)
        depth = left[-2] if node.attrs["transpose_a"] and len(left) > 1 else left[-1]
        return node.output.elements * abs(depth)
    if op in CONVOLUTIONS or op == "DeformableConvolution":
        kernel = node.inputs[2 if op == "DeformableConvolution" else 1]
        per_element = abs(math.prod(kernel.max_shape[2 if op.startswith("Group") else 1 :]))
        positions = node.inputs[0] if op in TRANSPOSED_CONVOLUTIONS else node.output
        return positions.elements * per_element
    if op == "ScaledDotProductAttention" and all(tensor.has_rank for tensor in node.inputs):
        query, key = node.inputs[:2]
        return (query.elements + node.output.elements) * abs(key.max_shape[-2])
    if op in RECURRENT and node.inputs[0].has_rank:
        gates = {"L": 4, "G": 3, "R": 1}[op[0]]
        depth = abs(node.inputs[0].max_shape[-1]) + int(node.attrs["hidden_size"])
        return node.output.elements * gates * depth
    return 0

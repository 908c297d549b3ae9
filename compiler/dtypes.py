"""Element types, named as OpenVINO names them."""

from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class DType(StrEnum):
    bits: int
    is_float: bool
    _numpy_name: str

    def __new__(cls, name: str, bits: int = 0, numpy_name: str = "") -> "DType":
        member = str.__new__(cls, name)
        member._value_ = name
        member.bits = bits
        member.is_float = numpy_name.startswith("float")
        member._numpy_name = numpy_name
        return member

    F64 = "f64", 64, "float64"
    F32 = "f32", 32, "float32"
    F16 = "f16", 16, "float16"
    BF16 = "bf16", 16, "float32"
    F8E4M3 = "f8e4m3", 8, "float32"
    F8E5M2 = "f8e5m2", 8, "float32"
    F8E8M0 = "f8e8m0", 8, "float32"
    F4E2M1 = "f4e2m1", 4, "float32"
    NF4 = "nf4", 4, "float32"
    I64 = "i64", 64, "int64"
    I32 = "i32", 32, "int32"
    I16 = "i16", 16, "int16"
    I8 = "i8", 8, "int8"
    I4 = "i4", 4, "int8"
    U64 = "u64", 64, "uint64"
    U32 = "u32", 32, "uint32"
    U16 = "u16", 16, "uint16"
    U8 = "u8", 8, "uint8"
    U6 = "u6", 6, "uint8"
    U4 = "u4", 4, "uint8"
    U3 = "u3", 3, "uint8"
    U2 = "u2", 2, "uint8"
    U1 = "u1", 1, "uint8"
    BOOLEAN = "boolean", 8, "bool"
    STRING = "string", 8, "str"
    DYNAMIC = "dynamic", 32, "float32"

    @property
    def is_integer(self) -> bool:
        return "int" in self._numpy_name

    @property
    def numpy(self) -> np.dtype[Any]:
        """The narrowest numpy type that holds every value, one element to an entry."""
        return np.dtype(self._numpy_name)

    @property
    def is_native(self) -> bool:
        """Whether numpy stores this type bit for bit as a model file does."""
        return self.numpy.itemsize * 8 == self.bits and self is not DType.DYNAMIC

    def bytes_for(self, elements: int) -> int:
        return -(-elements * self.bits // 8)

"""Eight sums in one instruction. numba leaves a loop that short scalar, and five times slower."""

from typing import Any

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import types
from numba.extending import intrinsic

from plainfit.expression import Floats

LANES = 8


def aligned(groups: int) -> Floats:
    """Room for so many groups of lanes, none of which straddles a cache line."""
    room = np.zeros((groups + 1) * LANES)
    start = -room.ctypes.data // room.itemsize % LANES
    return room[start : start + groups * LANES]


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(_: Any, target: Any, to: Any, source: Any, origin: Any, scale: Any) -> Any:
    """Add `scale` times group `origin` of `source` to group `to` of `target`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), LANES)

        def group(position: int) -> Any:
            array = context.make_array(signature.args[position])
            data = array(context, builder, arguments[position]).data
            return builder.gep(
                builder.bitcast(data, vector.as_pointer()), [arguments[position + 1]]
            )

        scales = ir.Constant(vector, ir.Undefined)
        for lane in range(LANES):
            scales = builder.insert_element(scales, arguments[4], ir.IntType(32)(lane))
        sums = group(0)
        scaled = builder.fmul(builder.load(group(2), align=8), scales)
        builder.store(builder.fadd(builder.load(sums, align=8), scaled), sums, align=8)

    return types.void(target, types.intp, source, types.intp, types.float64), generate

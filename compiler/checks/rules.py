"""Every rule, in the order of the real pipeline.

The rules of one step are applied node by node, so among them the earliest node fails first.
"""

from collections.abc import Sequence

from xpusim.compiler.checks import ranks
from xpusim.compiler.checks.subject import Rule, Voice

Step = Sequence[Rule]

NPU_STEPS: Sequence[Step] = (
    [
        Rule("tile_rank5_leading_dims", ranks.tile_leading_dims, Voice.PASS),
        Rule("tile_rank5_after_squeeze", ranks.tile_after_squeeze, Voice.PASS),
    ],
)


def steps_for(device: str) -> Sequence[Step]:
    return NPU_STEPS if device == "npu" else ()

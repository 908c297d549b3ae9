"""What may cure each rule, by the name of its behaviour, the best first."""

from collections.abc import Mapping, Sequence

from xpusim.repair.builder import Rewrite
from xpusim.repair.overhauls import Overhaul
from xpusim.repair.rewrites import ranks

Cure = Rewrite | Overhaul

_TILES = (ranks.upsample_as_resize, ranks.merge_axes, ranks.tile_axis_by_axis)

CURES: Mapping[str, Sequence[Cure]] = {
    "tile_rank5_leading_dims": _TILES,
    "tile_rank5_after_squeeze": _TILES,
}

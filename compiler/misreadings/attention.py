"""Attention. ONNX's own definition is its other spelling."""

from xpusim.compiler.frontend.onnx_nodes import OnnxNode

_QUERIES, _KEYS, _MASK, _PAST_KEYS, _VALID_KEYS = 0, 1, 3, 4, 6


def _length(node: OnnxNode, place: int) -> int | None:
    return node.size(place, -2) if node.has(place) else 0


def has_window(node: OnnxNode) -> bool:
    """One that hides a key from some query."""
    left, right = (node.attrs.get(f"{side}_window_size", -1) for side in ("left", "right"))
    right = -1 if node.attrs.get("is_causal") else right
    queries, keys, past = (_length(node, place) for place in (_QUERIES, _KEYS, _PAST_KEYS))
    if queries is None or keys is None or past is None:
        return bool(max(left, right) >= 0)
    last_query = (keys if node.has(_VALID_KEYS) else past + queries) - 1
    last_key = keys - 1 + queries * node.has(_VALID_KEYS)
    return bool(0 <= left < last_query or 0 <= right < last_key)


def has_more_keys_than_queries_after_past(node: OnnxNode) -> bool:
    """ONNX starts the causal mask after the past keys, and OpenVINO ends it at the last key."""
    lengths = {_length(node, place) for place in (_QUERIES, _KEYS)}
    has_offset = node.attrs.get("is_causal") and node.has(_PAST_KEYS)
    return bool(has_offset) and len(lengths - {None}) == 2


def caps_and_masks(node: OnnxNode) -> bool:
    return bool(node.attrs.get("softcap") and (node.has(_MASK) or node.attrs.get("is_causal")))


def counts_valid_keys(node: OnnxNode) -> bool:
    return node.has(_VALID_KEYS)


def groups_heads(node: OnnxNode) -> bool:
    if node.input().rank == 3:
        heads = [node.attrs.get(f"{kind}_num_heads") for kind in ("q", "kv")]
    else:
        heads = [node.size(place, 1) for place in (_QUERIES, _KEYS)]
    return None not in heads and heads[0] != heads[1] and heads[1] != 1

"""How a rewrite declines."""


class UnfitError(Exception):
    """A rewrite does not suit this node, or the model's format cannot express it."""


def require(condition: object) -> None:
    if not condition:
        raise UnfitError

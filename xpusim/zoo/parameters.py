"""The size parameters that several built-in models share. The range is what a user may give."""

from typing import Annotated

Batch = Annotated[int, range(1, 1025)]
ImageSize = Annotated[int, range(32, 8193)]
Classes = Annotated[int, range(1, 100_001)]
Layers = Annotated[int, range(1, 129)]
Width = Annotated[int, range(1, 65_537)]
Vocabulary = Annotated[int, range(2, 1_000_001)]
Tokens = Annotated[int, range(1, 131_073)]
Seed = Annotated[int, range(2**31)]

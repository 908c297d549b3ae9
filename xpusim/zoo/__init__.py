"""Built-in models: well-known architectures with seeded weights that are made on demand."""

PREFIX = "zoo:"

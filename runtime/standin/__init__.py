"""A stand-in for the Level Zero loader, which lets unmodified programs reach our driver."""

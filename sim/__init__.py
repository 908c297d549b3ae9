"""Programs, the event engine that runs them, and models of the hardware."""

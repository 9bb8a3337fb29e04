"""The advisor, and the user's settings and permissions that it passes to the engine."""

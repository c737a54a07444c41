"""The routes under /api/. Each is a plain function of a `Call`, run in a thread."""

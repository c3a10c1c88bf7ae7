"""The HTTP service: one process that speaks HTTP, and worker processes for heavy checks."""

"""Sizes, types, the concat algebra and the scatter engine. No I/O, and no dialect."""

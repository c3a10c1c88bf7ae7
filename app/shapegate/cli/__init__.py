"""The `shapegate` command."""

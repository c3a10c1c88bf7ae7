import pytest

from tests.live_server import live_server


@pytest.fixture(scope="session")
def server():
    """With default settings."""
    with live_server() as running:
        yield running


@pytest.fixture(scope="session")
def strict_server():
    """With limits low enough to reach quickly."""
    limits = {"max_file_bytes": 3_000_000, "max_json_bytes": 100_000, "max_ops": 50}
    with live_server(workers=1, stall_seconds=1, **limits) as running:
        yield running

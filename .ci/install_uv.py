"""Installs uv into a folder, with any Python: it needs neither pip nor ensurepip."""

import hashlib
import importlib.util
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.request import urlopen

UV = "uv==0.14.0"
PIP_URL = (
    "https://files.pythonhosted.org/packages/b7/3f/"
    "945ef7ab14dc4f9d7f40288d2df998d1837ee0888ec3659c813487572faa/pip-25.2-py3-none-any.whl"
)
PIP_SHA256 = "6d67a2b4e7f14d8b31b8b52648866fa717f45a1eb70e83002f4331d07e953717"


def pip_command(scratch):
    if importlib.util.find_spec("pip"):
        return [sys.executable, "-m", "pip"]
    with urlopen(PIP_URL, timeout=120) as response:
        wheel = response.read()
    if hashlib.sha256(wheel).hexdigest() != PIP_SHA256:
        sys.exit("the download of pip does not match its checksum")
    (scratch / "pip.whl").write_bytes(wheel)
    return [sys.executable, str(scratch / "pip.whl" / "pip")]


def install_uv(folder):
    with tempfile.TemporaryDirectory() as scratch:
        install = ["install", "--quiet", "--no-user", "--upgrade", "--target", folder, UV]
        return subprocess.call([*pip_command(Path(scratch)), *install])


if __name__ == "__main__":
    sys.exit(install_uv(sys.argv[1]))

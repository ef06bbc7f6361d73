"""The pages that define the language run unchanged."""

import subprocess
import sys
from pathlib import Path

CHECK = Path(__file__).resolve().parents[3] / "shared" / "checks" / "seed_pages.py"


def test_seed_pages():
    run = subprocess.run([sys.executable, CHECK], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    assert "0 failed" in run.stdout

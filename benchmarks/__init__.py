"""Measurements behind docs/results.md. Run one with: python -m benchmarks.NAME."""

import os
import sys
from pathlib import Path

# The MuJoCo robot and the process helpers live with the tests.
sys.path.insert(0, str(Path(__file__).parents[1] / "test"))

from support.processes import stay_on_loopback

stay_on_loopback()
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # As the tmpi command does.

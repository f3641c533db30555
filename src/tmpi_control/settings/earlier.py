"""Settings that files of release 0.1.0 lack, at the values that held when they were written."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

_LACKING = {"td_cost": "sampled", "offset_exponent": 2.0, "epsilon_hold": 0.0}
_AUTO_STEP_SIZES = {"q_learning": 1.0, "watkins_q_lambda": 0.7, "sarsa_lambda": 0.7}


def with_earlier_values(stored: Mapping[str, Any]) -> dict[str, Any]:
    """Complete the parsed settings of a policy file or a run, which new defaults must not do."""
    values = {**_LACKING, **stored}
    if _LACKING.keys().isdisjoint(stored) and stored.get("step_size") is None:
        values["step_size"] = _AUTO_STEP_SIZES.get(stored.get("algorithm", ""))
    return values

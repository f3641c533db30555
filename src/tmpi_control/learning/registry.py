"""From the `algorithm` setting to a learner."""

from __future__ import annotations

from pkgutil import resolve_name

from tmpi_control.errors import InputError
from tmpi_control.learning.learner import Learner
from tmpi_control.settings import Settings

# Named, not imported, so that only tmpi_pooled waits for scipy.
_BUILT_IN = {
    "tmpi": "tmpi_control.learning.tmpi:Tmpi",
    "tmpi_pooled": "tmpi_control.learning.tmpi_pooled:TmpiPooled",
    "q_learning": "tmpi_control.learning.q_learning:QLearning",
    "watkins_q_lambda": "tmpi_control.learning.watkins_q_lambda:WatkinsQLambda",
    "sarsa_lambda": "tmpi_control.learning.sarsa_lambda:SarsaLambda",
}


_registered: dict[str, type[Learner]] = {}


def register(learner: type[Learner]) -> str:
    """Return a name for a class, which need not be importable."""
    name = f"{learner.__module__}:{learner.__name__}"
    _registered[name] = learner
    return name


def learner_class(algorithm: str) -> type[Learner]:
    """Return the learner that a built-in name or `module:Class` stands for."""
    try:
        found = _registered.get(algorithm) or resolve_name(_BUILT_IN.get(algorithm, algorithm))
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"setting 'algorithm': cannot import '{algorithm}' ({error}); is it on PYTHONPATH?"
        ) from error
    if not (isinstance(found, type) and issubclass(found, Learner)):
        raise InputError(f"setting 'algorithm': '{algorithm}' is not a subclass of Learner")
    return found


def make_learner(settings: Settings, /, **own: object) -> Learner:
    """Return the chosen learner, with no knowledge, and with checked values of its own settings."""
    chosen = learner_class(settings.algorithm)
    learner = chosen.__new__(chosen)
    vars(learner).update(own)  # Before __init__, which may read them.
    chosen.__init__(learner, settings)
    return learner

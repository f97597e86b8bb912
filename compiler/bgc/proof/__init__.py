"""Whether two threads of a launch can write the same bytes, decided without running it."""

from bgc.proof.collisions import Proof, prove, separate_blocks
from bgc.proof.races import RaceFree, race_free

__all__ = ["Proof", "RaceFree", "prove", "race_free", "separate_blocks"]

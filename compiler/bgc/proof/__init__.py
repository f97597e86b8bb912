"""Whether two threads of a launch can write the same bytes, decided without running it."""

from bgc.proof.collisions import Proof, blocks_are_independent, prove
from bgc.proof.races import RaceFree, race_free

__all__ = ["Proof", "RaceFree", "blocks_are_independent", "prove", "race_free"]

"""Whether two threads of a launch can write the same bytes, decided without running it."""

from bgc.proof.collisions import Proof, blocks_are_independent, prove

__all__ = ["Proof", "blocks_are_independent", "prove"]

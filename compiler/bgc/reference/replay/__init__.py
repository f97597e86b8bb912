"""Runs a launch again from a copy of its inputs, to show what it did."""

from bgc.reference.replay.buffers import Buffer
from bgc.reference.replay.origin import Input, Origin
from bgc.reference.replay.replay import Replay, TooLong
from bgc.reference.replay.trace import Idle, Step, StepAccess, Trace

__all__ = ["Buffer", "Idle", "Input", "Origin", "Replay", "Step", "StepAccess", "TooLong", "Trace"]

"""What all the functions of one WGSL module share."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from bgc.diagnostics import Span
from bgc.lowering.arguments import round_up
from bgc.lowering.emit.types import Types
from bgc.lowering.features import Use, use
from bgc.lowering.status import FaultSite
from bgc.lowering.target import Target
from bgc.lowering.uniforms import Source, Uniforms
from bgc.wgsl import expressions as w
from bgc.wgsl.code import Code
from bgc.wgsl.library import Library
from bgc.wgsl.names import Names

_FIXED_NAMES = frozenset(
    {"params", "Params", "status", "threadIdx", "blockIdx", "gridDim", "invocation"}
    | {"workgroupIdx", "workgroupCount"}
)
# What generated helpers call their own parameters and locals, which must hide no array.
_HELPER_LOCALS = frozenset(
    {"at", "cell", "site", "value", "expected", "words", "seen", "old", "outcome"}
    | {"pointer", "number", "offset", "slot", "mask", "entry"}
)


class Context:
    def __init__(self, target: Target, argument_bytes: int) -> None:
        self.target = target
        self.types = Types(target)
        self.library = Library(target.native_int64)
        self.names = Names(lambda name: name in _FIXED_NAMES or bool(self.library.find(name)))
        self.uniforms = Uniforms()
        self.helpers: list[Code] = []
        self.fault_sites: dict[FaultSite, int] = {}
        self.uses: list[Use] = []
        self._argument_bytes = round_up(argument_bytes)
        self._member_names = Names(lambda name: False)
        self._helper_names: dict[Hashable, str] = {}

    def global_name(self, wish: str) -> str:
        return self.names.claim(wish, avoid=_HELPER_LOCALS)

    def uniform(self, key: Hashable, wish: str, type_: str, size: int, source: Source) -> w.Expr:
        if key not in self.uniforms.members:
            self.uniforms.add(key, self._member_names.claim(wish), type_, size, source)
        return w.Expr(f"params.{self.uniforms.members[key].name}")

    def arguments(self) -> w.Expr:
        """All the kernel's arguments, as the words of one C struct."""
        size = self._argument_bytes
        type_ = f"array<vec4<u32>, {size // 16}>"
        return self.uniform(
            "arguments", "arguments", type_, size, lambda launch: launch.arguments.data[:size]
        )

    def zero(self) -> w.Expr:
        """A zero that the driver's optimiser cannot see."""
        return self.uniform("zero", "zero", "u32", 4, lambda launch: 0)

    def survey(self) -> w.Expr:
        """Nonzero in the dispatch that surveys the launch's counters."""
        return self.uniform("survey", "survey", "u32", 4, lambda launch: int(launch.is_survey))

    def site(self, site: FaultSite) -> w.Expr:
        return w.u32(self.fault_sites.setdefault(site, len(self.fault_sites) + 1))

    def helper(self, key: Hashable, wish: str, write: Callable[[str], Code]) -> str:
        """The name of a function that `write` declares, once for each key."""
        if key not in self._helper_names:
            name = self._helper_names[key] = self.global_name(wish)
            self.helpers.append(write(name))
        return self._helper_names[key]

    def note(self, feature: str, span: Span) -> None:
        self.uses.append(use(feature, span))

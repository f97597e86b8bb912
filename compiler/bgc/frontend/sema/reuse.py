"""Keeps the library's IR from one compile to the next, where no program could change it.

That is most of what a short program with `std::vector`, `std::cout` or `expf` compiles. Of device
code only the math is kept: a shader needs its structs' names to be unique, and math's are reserved.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from bgc import ir
from bgc.frontend.sema import cpp, functions, linking, templates
from bgc.frontend.sema.builder import FLYING
from bgc.frontend.sema.context import IN_FLIGHT, Unit
from bgc.frontend.sema.entities import Constant, Entity, Function, Scope, Template, TypeName
from bgc.frontend.syntax import tree
from bgc.ir import walk

_MATH = "__bgc_math::"
# A user's overloads cannot be found through these types, as they can through `float4`.
_CLOSED_NAMESPACES = ("std::", _MATH)
_MAY_EXTEND = re.compile(
    r"namespace (std|thrust|cuda) (\{|::)|template < >|(struct|class|union) (\w+ )?(<|::)"
)
_MOST_KEPT = 4096


class _Kept(NamedTuple):
    compiled: ir.Function
    result: str  # As it is lowered.
    deduced: cpp.Type | None  # A class would keep its whole compile alive.


# It is replaced and never changed, so a compile sees functions and the very variables they use.
_kept: dict[Hashable, Any] = {}


def may_extend_library(deferred: Iterable[tree.DeferredDeclaration]) -> bool:
    """Whether the user may add to `std`, or specialise one of the library's templates."""
    own_templates: set[str] = set()
    for declaration in (each for each in deferred if not each.in_library):
        words = declaration.words
        names = set(declaration.declares or ()) if words[:1] == ["template"] else set()
        text = " ".join(words)
        if not _MAY_EXTEND.search(text):
            own_templates |= names
        elif not names or names - own_templates or any(f":: {each} " in text for each in names):
            return True
    return False


def is_math(function: Function) -> bool:
    """Such a function throws nothing, so it is the same whether or not the program catches."""
    return function.name.startswith(_MATH) and function.span.file.library


def find(unit: Unit, function: Function, side: ir.Side) -> ir.Function | None:
    """What an earlier compile made of this function. Also settles an `auto` result."""
    key = _key(unit, function, side)
    if isinstance(key, str) and key not in _known(unit):
        _load(unit, key)
    kept: _Kept | None = _known(unit).get(key)
    if kept is None:
        return None
    signature = functions.signature(unit, function)
    result = signature.result = signature.result or kept.deduced
    return kept.compiled if result and str(cpp.lower(result)) == kept.result else None


def find_variable(unit: Unit, variable: ir.Variable, scope: Scope) -> ir.Variable | None:
    """The one that an earlier compile made and initialised, in place of a new one."""
    kept: ir.Variable | None = _known(unit).get(_variable_key(unit, variable, scope))
    return kept


def offer_variable(unit: Unit, variable: ir.Variable, scope: Scope) -> None:
    """For one that needs no code to run as the program starts or ends."""
    if key := _variable_key(unit, variable, scope):
        unit.keepable[variable] = key


def keep(unit: Unit) -> frozenset[ir.Function]:
    """After a compile with no error. Gives all the functions that are kept."""
    global _kept
    known = _known(unit)
    new: dict[linking.Item, Hashable] = dict(unit.keepable.items())
    for compiled, instance in unit.instances.items():
        if (key := _key(unit, instance.function, compiled.side)) and key not in known:
            new[compiled] = key
    added: dict[Hashable, Any] = {}
    for item in new.keys() - _depending_on_program(unit, new):
        added[new[item]] = item if isinstance(item, ir.Variable) else _as_kept(unit, item)
    if added:
        _kept = known | added if len(known) < _MOST_KEPT else {}
    if any(isinstance(key, str) for key in added):
        from bgc.frontend.sema import stored_math

        stored_math.save({key: each for key, each in _kept.items() if isinstance(key, str)})
    return frozenset(each.compiled for each in _kept.values() if isinstance(each, _Kept))


def _known(unit: Unit) -> dict[Hashable, Any]:
    if unit.kept is None:
        unit.kept = _kept
    return unit.kept


def _load(unit: Unit, wanted: str) -> None:
    """Adds what an earlier process made of a math function, with all that it calls."""
    from bgc.frontend.sema import stored_math

    global _kept
    known = _known(unit)
    loaded: dict[Hashable, Any] = {}

    def callee(key: str) -> ir.Function:
        if key not in known and key not in loaded:
            loaded[key] = stored_math.load(key, callee)
        kept: _Kept = known.get(key) or loaded[key]
        return kept.compiled

    if entry := stored_math.load(wanted, callee):
        unit.kept = known | loaded | {wanted: entry}
        if _kept is known:
            _kept = unit.kept


def _as_kept(unit: Unit, compiled: ir.Function) -> _Kept:
    result = functions.signature(unit, unit.instances[compiled].function).result or cpp.VOID
    deduced = result if type(result) is cpp.Arithmetic else None
    return _Kept(compiled, str(cpp.lower(result)), deduced)


def _depending_on_program(unit: Unit, roots: Iterable[linking.Item]) -> list[linking.Item]:
    """Those that reach something of the user's, or something unfinished."""
    earlier = {each[0] if isinstance(each, _Kept) else each for each in _known(unit).values()}
    users: dict[linking.Item, list[linking.Item]] = defaultdict(list)
    own = []

    def visit(item: linking.Item) -> Iterable[linking.Item]:
        if item in earlier:
            return ()
        if not _is_finished_in_library(unit, item):
            own.append(item)
            return ()
        for used in (uses := linking.uses_of(item)):
            users[used].append(item)
        return uses

    walk.reached(roots, visit)
    return walk.reached(own, users.__getitem__)


def _is_finished_in_library(unit: Unit, item: linking.Item) -> bool:
    if not item.span.file.library or item is unit.destroy_statics:
        return False
    if isinstance(item, ir.Variable):
        is_shared = item is FLYING or item in IN_FLIGHT
        return item.space is ir.Space.LITERAL or item in unit.keepable or is_shared
    instance = unit.instances.get(item)
    if item.side is ir.Side.KERNEL or instance is None:
        return item.side is not ir.Side.KERNEL
    if instance.failed or instance.errors or instance.side_errors:
        return False
    return instance.started or _is_supplied(instance.function)


def _is_supplied(function: Function) -> bool:
    is_plain = function.owner is None and function.template is None
    return is_plain and function.definition is None


# Keys


def _key(unit: Unit, function: Function, side: ir.Side) -> Hashable | None:
    if not function.library:
        return None
    if not is_math(function) and (side is not ir.Side.HOST or unit.may_extend):
        return None
    if (bindings := _bindings(function.scope)) is None:
        return None
    types = functions.signature(unit, function).types
    parameters = tuple((cpp.spell(each), str(cpp.lower(each))) for each in types)
    key = function.name, function.span, side, bindings, parameters, _is_supplied(function)
    # A string means the same in another process, and so marks what is kept on disk too.
    return repr(key) if is_math(function) else (key, unit.unwinds)


def _variable_key(unit: Unit, variable: ir.Variable, scope: Scope) -> Hashable | None:
    if not variable.span.file.library or unit.may_extend:
        return None
    is_plain = variable.space is ir.Space.HOST and _bindings(scope) == ()
    return (variable.name, variable.span, str(variable.type), unit.unwinds) if is_plain else None


def _bindings(scope: Scope) -> tuple[str, ...] | None:
    """The classes and template arguments around a scope. None if one may be the user's."""
    found: list[str] = []
    for each in scope.outward():
        if each.owner is not None:
            names, arguments = [each.owner.struct.name], each.owner.arguments
        elif each.prefix is not None:
            continue
        elif templates.binds_parameters(each):
            names, arguments = [], tuple(each.names.values())
        else:
            return None  # It is inside a function, whose constants it may use.
        if not all(map(_is_closed_argument, templates.flattened(arguments))):
            return None
        found += *names, templates.spell(arguments)
    return tuple(found)


def _is_closed_argument(argument: Entity) -> bool:
    if isinstance(argument, Template):
        return argument.span.file.library
    if isinstance(argument, Constant) and isinstance(argument.value, Function):
        return False
    return isinstance(argument, TypeName | Constant) and _is_closed(argument.type)


def _is_closed(type_: cpp.Type) -> bool:
    match type_:
        case cpp.Pointer(inner) | cpp.Reference(inner) | cpp.Array(inner, int() | None):
            return _is_closed(inner)
        case cpp.Function(result, parameters):
            return all(map(_is_closed, (result, *parameters)))
        case cpp.Class(info) | cpp.Enum(info):
            return info.name.startswith(_CLOSED_NAMESPACES) and _bindings(info.scope) is not None
    return isinstance(type_, cpp.Arithmetic | cpp.Void | cpp.NullPointer)

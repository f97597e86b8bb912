"""Overload resolution."""

from __future__ import annotations

from dataclasses import dataclass

from bgc.diagnostics import Label, Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import (
    calls,
    classes,
    cpp,
    deduction,
    functions,
    lookup,
    mismatches,
    opaque,
    ranking,
    templates,
)
from bgc.frontend.sema.context import Context, Rejected, error
from bgc.frontend.sema.entities import ClassInfo, Entity, Function, Overloads, Special
from bgc.frontend.sema.ranking import Level, Rank
from bgc.frontend.sema.values import Argument, BracedList, FunctionSet, Value
from bgc.frontend.syntax import tree

_LEFT_FIRST = ("<<", ">>", "&&", "||", ",", "[]")
_MEMBER_ONLY = ("=", "[]", "->", "()")
_MAX_NOTES = 4
_THROUGH_ELLIPSIS = Rank(Level.ELLIPSIS)


@dataclass(eq=False, slots=True)
class _Candidate:
    function: Function
    ranks: list[Rank]


@dataclass(eq=False, slots=True)
class _Failure:
    """Why a function cannot be called; `argument` is the one at fault, with its parameter."""

    problem: str
    argument: tuple[Argument, cpp.Type] | None = None

    @property
    def reason(self) -> str:
        if self.argument is None:
            return self.problem
        given, wanted = mismatches.describe(self.argument[0].operand), cpp.quote(self.argument[1])
        return f"{self.problem} is {given}, which does not convert to {wanted}"


def _consider(
    cx: Context,
    function: Function,
    arguments: list[Argument],
    receiver: Value | None,
    explicit: list[Entity] | None,
    user: bool,
) -> _Candidate | _Failure:
    if problem := wrong_count(function, len(arguments)):
        return _Failure(problem)
    if function.template_parameters is not None:
        deduced = deduction.for_call(cx, function, explicit or [], arguments)
        if deduced is None:
            return _Failure("its template arguments cannot be deduced from these, or do not fit")
        function = deduced
    elif explicit is not None:
        return _Failure("it is not a template")
    signature = functions.signature(cx.unit, function)
    if len(arguments) > len(signature.parameters) and not signature.variadic:
        return _Failure("there are too many arguments")
    if any(each.default is None for each in signature.parameters[len(arguments) :]):
        return _Failure("there are too few arguments")
    ranks = []
    if receiver is not None:
        found = ranking.receiver_rank(receiver, function)
        if found is None and function.type.reference:
            return _Failure(f"its `{function.type.reference}` does not fit this object")
        if found is None:
            return _Failure(
                f"it is not marked `const`, and the object is {cpp.quote(receiver.type)}"
            )
        # A method that `using` brings from a base ranks as the derived class's own.
        ranks.append(Rank(Level.EXACT, binding=found.binding))
    for index, (argument, parameter) in enumerate(
        zip(arguments, signature.parameters, strict=False)
    ):
        found = ranking.rank(cx, argument.operand, parameter.type, user)
        if found is None:
            return _Failure(f"argument {index + 1}", (argument, parameter.type))
        ranks.append(found)
    ranks += [_THROUGH_ELLIPSIS] * (len(arguments) - len(signature.parameters))
    return _Candidate(function, ranks)


def wrong_count(function: Function, given: int) -> str:
    """Judged from the declarator alone, so that most overloads need no analysis."""
    if function.signature is not None and function.special is not None:
        least = most = len(function.signature.parameters)
    else:
        parameters = function.type.parameters
        if len(parameters) == given:
            return ""
        least = sum(not each.pack and each.default is None for each in parameters)
        open_ended = function.type.variadic or any(each.pack for each in parameters)
        most = given if open_ended else len(parameters)
    if least <= given <= most:
        return ""
    count = least if given < least else most
    bound = "" if least == most else "at least " if given < least else "at most "
    return f"it takes {bound}{count} argument{'s' * (count != 1)}, not {given}"


def _beats(cx: Context, first: _Candidate, second: _Candidate) -> bool:
    one, other = first.function, second.function
    order = [ranking.compare(a, b) for a, b in zip(first.ranks, second.ranks, strict=True)]
    if any(order):
        return max(order) <= 0
    if one.library != other.library:
        own, library = (other, one) if one.library else (one, other)
        return one is (library if _yields_to_library(cx, own, library) else own)
    if (one.template is None) != (other.template is None):
        return one.template is None
    if one.template and other.template and one.template is not other.template:
        return opaque.is_more_specialized(cx, one.template, other.template)
    if one.owner is not other.owner and one.owner and other.owner:
        return classes.base_path(cpp.Class(one.owner), cpp.Class(other.owner)) is not None
    # The library declares some functions both globally and in `std`.
    return one.library and other.library and len(one.name) > len(other.name)


def _yields_to_library(cx: Context, own: Function, library: Function) -> bool:
    """Of two that fit equally well. The user's wins a tie, which nvcc's headers may not have."""
    # What a class template has as a member or friend here may be a free template there.
    if own.template is None or templates.is_instance((library.template or library).scope):
        return False
    return library.template is None or opaque.takes_less(cx, library.template, own.template)


def _winners(cx: Context, candidates: list[_Candidate]) -> list[Function]:
    """The best candidate, or all those between which the call is ambiguous."""
    # The library has some functions once for each side.
    here = [c for c in candidates if c.function.is_kernel or c.function.runs_on(cx.builder.side)]
    candidates = here or candidates
    if len(candidates) <= 1:
        return [candidate.function for candidate in candidates]
    leader = candidates[0]
    for candidate in candidates[1:]:
        if _beats(cx, candidate, leader):
            leader = candidate
    return [c.function for c in candidates if c is leader or not _beats(cx, leader, c)]


def best(
    cx: Context,
    overloads: list[Function],
    arguments: list[Argument],
    receiver: Value | None = None,
    explicit: list[Entity] | None = None,
    user: bool = True,
) -> list[Function]:
    considered = (_consider(cx, each, arguments, receiver, explicit, user) for each in overloads)
    return _winners(cx, [each for each in considered if isinstance(each, _Candidate)])


def argument_ranks(cx: Context, function: Function, arguments: list[Argument]) -> list[Rank] | None:
    """How well each argument fits. None if it cannot take them."""
    found = _consider(cx, function, arguments, None, None, True)
    return found.ranks if isinstance(found, _Candidate) else None


def choose(cx: Context, callee: FunctionSet, arguments: list[Argument], span: Span) -> Function:
    explicit = _explicit_arguments(cx, callee)
    found = best(cx, callee.functions, arguments, callee.receiver, explicit)
    if len(found) > 1:
        raise _ambiguous(cx, callee.identifier, found, span)
    if found:
        return found[0]
    failures = [
        (function, failure)
        for function in callee.functions
        if function.special is None
        and isinstance(
            failure := _consider(cx, function, arguments, callee.receiver, explicit, True), _Failure
        )
    ]
    raise _no_match(cx, callee.identifier, failures, arguments, span)


def _explicit_arguments(cx: Context, callee: FunctionSet) -> list[Entity] | None:
    written = callee.template_arguments
    return None if written is None else templates.resolve_arguments(cx, written)


def _no_match(
    cx: Context,
    name: str,
    failures: list[tuple[Function, _Failure]],
    arguments: list[Argument],
    span: Span,
) -> Rejected:
    near = [pair for pair in failures if not wrong_count(pair[0], len(arguments))] or failures
    labels = [Label(f.span, f"declared here: {why.reason}") for f, why in near if not f.library]
    if not near or len({failure.reason for _, failure in near}) > 1:
        given = ", ".join(mismatches.describe(argument.operand) for argument in arguments)
        message = f"no '{name}' takes ({given})"
        faults = [why.argument for _, why in near if why.argument is not None]
        hints = (mismatches.advice(each.operand, to, is_argument=True) for each, to in faults)
        hint = next(filter(None, hints), "") or _declarations(cx, [each for each, _ in near])
        return error(codes.NO_MATCHING_FUNCTION, span, message, hint, *labels[:_MAX_NOTES])
    function, failure = near[0]
    hint = ""
    if failure.argument is not None:
        argument, parameter = failure.argument
        span, hint = (
            argument.span,
            mismatches.advice(argument.operand, parameter, is_argument=True),
        )
    return error(
        codes.NO_MATCHING_FUNCTION,
        span,
        f"cannot call '{name}': {failure.reason}",
        hint or _declarations(cx, [function]),
        *[Label(label.span, "declared here") for label in labels[:1]],
    )


def _declarations(cx: Context, overloads: list[Function]) -> str:
    # A template is shown as written, and the text of one that a macro made is the macro's use.
    shown = [f for f in overloads if not (f.template_parameters and f.type.span.spelling)]
    listed = list(dict.fromkeys(f"`{functions.describe(cx.unit, each)}`" for each in shown))
    more = f" and {len(listed) - _MAX_NOTES} more" if len(listed) > _MAX_NOTES else ""
    return f"it is declared as {', '.join(listed[:_MAX_NOTES])}{more}" if listed else ""


def _ambiguous(cx: Context, name: str, tied: list[Function], span: Span) -> Rejected:
    hint = f"{_declarations(cx, tied)}: cast the arguments to the types of one"
    return error(codes.AMBIGUOUS_CALL, span, f"call to '{name}' is ambiguous", hint)


def operator(cx: Context, symbol: str, operands: list[Argument], span: Span) -> Value | None:
    """Calls the user-defined operator that fits, if one does."""
    types = [operand.type for operand in operands]
    if not any(isinstance(type_, cpp.Class | cpp.Enum) for type_ in types):
        return None
    name, first = f"operator{symbol}", operands[0].operand
    considered = []
    if isinstance(first, Value) and isinstance(first.type, cpp.Class):
        classes.define(first.type.info)
        members = lookup.in_scope(cx.unit, first.type.info.scope, name)
        for function in members.functions if isinstance(members, Overloads) else ():
            considered.append(_consider(cx, function, operands[1:], first, None, True))
    if symbol not in _MEMBER_ONLY:
        has_class = any(isinstance(type_, cpp.Class) for type_ in types)
        for function in _free_operators(cx, name, types):
            considered.append(_consider(cx, function, operands, None, None, has_class))
    viable = [each for each in considered if isinstance(each, _Candidate)]
    found = _winners(cx, [each for each in viable if not _loses_to_builtin(each, types)])
    if len(found) > 1:
        raise _ambiguous(cx, name, found, span)
    if not found:
        return None
    assigns = symbol.endswith("=") and symbol not in ("==", "!=", "<=", ">=")
    # Where C++ leaves the order open, g++ starts from the right, as it does in a call.
    right_to_left = assigns or (calls.starts_from_last(cx) and symbol not in _LEFT_FIRST)
    return calls.invoke(cx, found[0], operands, span, right_to_left, infix=True)


def _loses_to_builtin(candidate: _Candidate, types: list[cpp.Type | None]) -> bool:
    """Whether it would turn a number into a class, though every class operand needs converting."""
    return all(
        rank.level is Level.USER
        for rank, type_ in zip(candidate.ranks, types, strict=False)
        if isinstance(type_, cpp.Class)
    ) and any(
        rank.level is Level.USER and type_ is not None and cpp.is_arithmetic(type_)
        for rank, type_ in zip(candidate.ranks, types, strict=False)
    )


def _free_operators(cx: Context, name: str, types: list[cpp.Type | None]) -> list[Function]:
    outside_classes = next(
        (
            s
            for s in cx.scope.outward()
            if s.owner is None and (s.prefix is not None or s.used_namespaces)
        ),
        cx.scope,
    )
    visible = lookup.find(cx.within(outside_classes), name)
    found = visible.functions if isinstance(visible, Overloads) else []
    found = found + lookup.by_arguments(cx.unit, name, types)
    return [function for function in dict.fromkeys(found) if function.owner is None]


def constructor(cx: Context, info: ClassInfo, arguments: list[Argument], span: Span) -> Function:
    return choose(cx, FunctionSet(span, info.name, info.constructors), arguments, span)


def list_constructor(
    cx: Context, info: ClassInfo, source: BracedList
) -> tuple[Function, list[Argument]] | None:
    """The constructor for a list in braces, and its arguments: the list, or its items."""
    classes.define(info)
    if not source.items and (found := best(cx, info.constructors, [])):
        return found[0], []
    whole = [Argument(source)]
    if found := best(cx, [each for each in info.constructors if takes_list(cx, each)], whole):
        return found[0], whole
    nested = len(source.items) == 1 and isinstance(source.items[0].operand, BracedList)
    usable = [
        each
        for each in info.constructors
        if not (nested and each.special in (Special.COPY, Special.MOVE))
    ]
    found = best(cx, usable, source.items)
    return (found[0], source.items) if found else None


def takes_list(cx: Context, function: Function) -> bool:
    if wrong_count(function, 1) or not function.type.parameters:
        return False
    if function.template_parameters is not None:
        written = function.type.parameters[0].type
        while isinstance(written, tree.ReferenceTo | tree.Qualified):
            written = written.inner
        name = written.name.parts[-1].identifier if isinstance(written, tree.NamedType) else ""
        return name == "initializer_list"
    types = functions.signature(cx.unit, function).types  # A pack may have left none.
    return bool(types) and ranking.list_element(cpp.without_reference(types[0])) is not None


def only_function(cx: Context, named: FunctionSet) -> Function:
    """The function that a name means, where nothing else can tell overloads apart."""
    explicit = _explicit_arguments(cx, named)
    options = [
        found
        for function in named.functions
        if (found := deduction.for_arguments(cx, function, explicit)) is not None
    ]
    options = [
        each for each in options if each.is_kernel or each.runs_on(cx.builder.side)
    ] or options
    options = [each for each in options if not each.library] or options
    if len(options) != 1 or options[0].has_this:
        message = f"'{named.identifier}' must be called here"
        hint = "add its arguments in parentheses, or all its template arguments"
        raise error(codes.NO_MATCHING_FUNCTION, named.span, message, hint)
    return options[0]


def function_for(cx: Context, named: FunctionSet, target: cpp.Type) -> Function:
    """The overload that a pointer of type `target` can point to."""
    wanted = target.target if isinstance(target, cpp.Pointer) else target
    if isinstance(wanted, cpp.Function):
        explicit = _explicit_arguments(cx, named) or []
        found = (deduction.for_type(cx, each, explicit, wanted) for each in named.functions)
        options = [each for each in found if each and not each.has_this]
        if options:
            side = cx.builder.side
            return min(options, key=lambda f: (not f.runs_on(side), bool(f.template), f.library))
    return only_function(cx, named)

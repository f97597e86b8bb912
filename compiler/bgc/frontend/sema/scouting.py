"""Reads host functions, which need not compile, for how they use kernels.

A Torch binding cannot be built, yet it says which instances of a kernel template exist and with
what blocks they are launched. Nothing that is made here is run, so a value may be a guess.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from bgc import ir
from bgc.diagnostics import CompileError, Span
from bgc.frontend.sema import (
    bodies,
    constants,
    cpp,
    declarations,
    deduction,
    exceptions,
    expressions,
    functions,
    lookup,
    overloads,
    templates,
    typenames,
    values,
)
from bgc.frontend.sema.builder import Builder
from bgc.frontend.sema.context import Context, Rejected, Unit
from bgc.frontend.sema.entities import (
    Definition,
    Entity,
    Function,
    Object,
    Poisoned,
    Scope,
    TypeName,
)
from bgc.frontend.sema.values import Argument, BracedList, FunctionSet
from bgc.frontend.syntax import tree
from bgc.frontend.syntax.mentions import Mention, mentions

T = TypeVar("T")

# What `tensor.data_ptr<T>()` and its kin add to `T`, to which they give a pointer.
_TENSOR_POINTERS = {"data_ptr": 0, "mutable_data_ptr": 0, "const_data_ptr": cpp.CONST}


class Configuration(NamedTuple):
    """What is known of a launch when compiling."""

    block: tuple[int, ...] | None
    shared_bytes: int | None


def scout(unit: Unit) -> dict[ir.Function, list[Configuration]]:
    """Instantiates the kernels that host code names, and gives the launches of each."""
    unit.member_templates.update(_TENSOR_POINTERS)
    reader = _Scout(unit)
    for scope, declaration in unit.explicit_instantiations:
        reader.follow(unit.context(scope), declaration)
        _attempt(_instantiate_class, unit.context(scope), declaration)
    for function in unit.user_functions:  # Instantiating a class adds its members.
        if function.template_parameters is None:
            reader.enter(function, _attempt(bodies.definition_of, unit, function))
    return reader.launches


def _instantiate_class(cx: Context, declaration: tree.DeferredDeclaration) -> None:
    match cx.parse(declaration):
        case tree.Declaration(base=tree.ClassSpecifier(name=tree.Name() as name), declarators=[]):
            typenames.require_complete(typenames.named(cx, name), name.span)


def _attempt(action: Callable[..., T], *arguments: object) -> T | None:
    try:
        return action(*arguments)
    except (Rejected, CompileError, exceptions.NeedsUnwinding):
        return None


class _Scout:
    def __init__(self, unit: Unit) -> None:
        self.launches: dict[ir.Function, list[Configuration]] = {}
        self._unit = unit
        self._wanted = {
            function.identifier
            for function in unit.user_functions
            if function.is_kernel or function.template_parameters
        }
        self._entered: set[object] = set()
        self._sizes: dict[Entity | None, tuple[int, ...] | None] = {}

    def enter(
        self, function: Function, definition: Definition | None, arguments: tuple[Entity, ...] = ()
    ) -> None:
        if definition is None or function.is_kernel or function.runs_on(ir.Side.DEVICE):
            return
        key = definition.body, definition.scope, arguments
        if key in self._entered or self._wanted.isdisjoint(definition.body.identifiers):
            return
        self._entered.add(key)
        scope = definition.scope
        if definition.template_parameters:
            scope = templates.bind(definition.template_parameters, arguments, scope)
        compiled = ir.Function(function.name, ir.Side.HOST, (), ir.VOID, function.span)
        cx = Context(self._unit, Scope(scope), Builder(ir.Side.HOST, function, compiled))
        for parameter in definition.type.parameters:
            cx.scope.names[parameter.name] = _attempt(_stand_in, cx, parameter) or Poisoned()
        body = _attempt(cx.parse, definition.body)
        if body is not None:
            with self._unit.instantiating(function.span):
                self._block(cx, body.statements if isinstance(body, tree.FunctionBody) else body)

    def _block(self, cx: Context, block: tree.Compound) -> None:
        self._statements(cx.nested(), *block.statements)

    def _statements(self, cx: Context, *statements: tree.Deferred[tree.Stmt] | None) -> None:
        for statement in filter(None, statements):
            self._statement(cx, statement)

    def _statement(self, cx: Context, code: tree.Deferred[tree.Stmt]) -> None:
        match node := _attempt(cx.parse, code):
            case tree.Compound():
                self._block(cx, node)
            case tree.If():
                self._if(cx.nested(), node)
            case tree.For():
                self._statements(cx.nested(), node.init, node.body)
            case tree.Switch() | tree.DoWhile() | tree.RangeFor():
                self._statement(cx.nested(), node.body)
            case tree.Try():
                self._block(cx, node.body)
            case tree.Declaration():
                self.follow(cx, code)
                self._declare(cx, node)
            case tree.Using() | tree.NamespaceAlias():
                _attempt(declarations.declare, cx, node)
            case _:
                self.follow(cx, code)

    def _if(self, cx: Context, node: tree.If) -> None:
        self._statements(cx, node.init)
        self.follow(cx, node.condition)
        taken = None
        if node.constexpr and isinstance(test := _attempt(cx.parse, node.condition), tree.Expr):
            taken = _attempt(constants.truth, cx, test, "")
        self._statements(cx.nested(), node.then if taken is not False else None)
        self._statements(cx.nested(), node.otherwise if taken is not True else None)

    def _declare(self, cx: Context, node: tree.Declaration) -> None:
        """A variable keeps its type though its value is lost, and is taken to keep its value."""
        if not node.declarators:
            _attempt(declarations.declare, cx, node)
        for declarator in node.declarators:
            if declarator.name is None or isinstance(declarator.type, tree.FunctionOf):
                continue
            name = declarator.name.parts[-1].identifier
            _attempt(declarations.declare, cx, replace(node, declarators=[declarator]))
            entity = cx.scope.names.setdefault(name, Poisoned())
            if declarator.initializer is None:
                continue
            clauses = _attempt(cx.parse, declarator.initializer.arguments) or []
            if isinstance(entity, Poisoned) and clauses and typenames.find_auto(declarator.type):
                deduced = _attempt(_deduced, cx, declarator, clauses[0])
                cx.scope.names[name] = deduced or entity
            if not isinstance(entity, Object):
                continue
            size = self._sizes[entity] = self._size(cx, clauses)
            if size and entity.known is None and cpp.is_integral(entity.type):
                entity.known = values.const(cpp.lower(entity.type), size[0], entity.span)

    def _size(
        self, cx: Context, clauses: list[tree.Expr] | list[tree.Expr | None]
    ) -> tuple[int, ...] | None:
        """The numbers that an integer or a `dim3` is made of."""
        match clauses:
            case [tree.Construct(arguments=inner) | tree.InitList(items=inner)]:
                return self._size(cx, inner)
            case [tree.NameExpr(name=name)] if size := self._sizes.get(
                _attempt(lookup.maybe, cx, name)
            ):
                return size
        numbers = [each and _attempt(constants.integer, cx, each, "") for each in clauses]
        known = tuple(number for number in numbers if isinstance(number, int))
        return known if len(known) == len(numbers) > 0 else None

    def follow(self, cx: Context, code: tree.Deferred[object]) -> None:
        for mention in mentions(code, self._wanted, cx):
            _attempt(self._mention, cx, mention)

    def _mention(self, cx: Context, mention: Mention) -> None:
        named = expressions.named(cx, lookup.resolve(cx, mention.name), mention.name)
        if not isinstance(named, FunctionSet):
            return
        function = _attempt(_called, cx, named, mention) or _attempt(
            overloads.only_function, cx, named
        )
        if function is None:
            self._enter_unbuildable(cx, named)
        elif function.is_kernel:
            self._launched(cx, function, mention.configuration)
        elif function.template is not None and not function.explicit:
            self.enter(function, function.template.definition, function.arguments)

    def _enter_unbuildable(self, cx: Context, named: FunctionSet) -> None:
        """A host template with parameters of unknown types still has its explicit arguments."""
        given = templates.resolve_arguments(cx, named.template_arguments or [])
        for function in named.functions:
            if parameters := function.template_parameters:
                grouped = templates.group(parameters, given, named.span)
                arguments = templates.complete_arguments(
                    cx, parameters, grouped, function.scope, named.span
                )
                self.enter(function, function.definition, arguments)

    def _launched(self, cx: Context, kernel: Function, settings: list[tree.Expr | None]) -> None:
        launches = self.launches.setdefault(
            functions.instance(self._unit, kernel, ir.Side.HOST), []
        )
        if settings:
            shared = self._size(cx, settings[2:3]) if settings[2:] else (0,)
            launch = Configuration(self._size(cx, settings[1:2]), shared[0] if shared else None)
            if launch not in launches:
                launches.append(launch)


def _stand_in(cx: Context, node: tree.Parameter | tree.Cast) -> Object:
    return _unknown(cx, typenames.resolve(cx, node.type), node.span)


def _deduced(cx: Context, declarator: tree.Declarator, initializer: tree.Expr) -> Object | None:
    """An `auto` variable whose initializer does not compile."""
    source = _argument(cx, initializer)
    if source is None:
        return None
    return _unknown(cx, deduction.for_auto(cx, declarator.type, source), declarator.span)


def _unknown(cx: Context, type_: cpp.Type, span: Span) -> Object:
    """An object of this type, whose value is unknown."""
    type_ = cpp.without_reference(type_)
    if isinstance(type_, cpp.Array):
        type_ = cpp.decayed(type_)
    place = values.var(ir.Variable("", cpp.lower(type_), span), span)
    return Object(type_, place, span, builder=cx.builder)


def _called(cx: Context, named: FunctionSet, mention: Mention) -> Function | None:
    if mention.arguments is None:
        return None
    # Empty braces deduce nothing, and convert to nearly everything.
    anything = Argument(BracedList(named.span, []))
    arguments = [(each and _argument(cx, each)) or anything for each in mention.arguments]
    return overloads.choose(cx, named, arguments, named.span)


def _argument(cx: Context, node: tree.Expr) -> Argument | None:
    argument = _attempt(expressions.argument, cx, node)
    if argument is not None:
        return argument
    guess = (
        _stand_in(cx, node) if isinstance(node, tree.Cast) else _attempt(_tensor_pointer, cx, node)
    )
    return Argument(values.lvalue(guess.type, guess.place)) if guess else None


def _tensor_pointer(cx: Context, node: tree.Expr) -> Object | None:
    match node:
        case tree.Binary(op="+"):
            return _tensor_pointer(cx, node.left)
        case tree.Call(callee=tree.MemberAccess(member=tree.Name(parts=[part]))) if (
            part.identifier in _TENSOR_POINTERS
        ):
            match templates.resolve_arguments(cx, part.arguments or []):
                case [TypeName() as element]:
                    target = cpp.qualified(element.type, _TENSOR_POINTERS[part.identifier])
                    return _unknown(cx, cpp.Pointer(target), node.span)
    return None

"""Matching a type as a template writes it against an actual type."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bgc.frontend.sema import classes, cpp, lookup, packs, templates, typenames
from bgc.frontend.sema.context import Context, Rejected
from bgc.frontend.sema.entities import ClassInfo, Constant, Entity, Pack, Template, TypeName
from bgc.frontend.syntax import tree


class Matcher:
    """Finds the `unknown` template parameters. What cannot be deduced matches anything.

    An `exact` matcher also compares the parts that name no parameter, and takes no derived class
    for its base.
    """

    def __init__(self, cx: Context, unknown: Iterable[str], exact: bool = False) -> None:
        self.cx = cx
        self.unknown = set(unknown)
        self.exact = exact
        self.found: dict[str, Entity] = {}
        self.explicit: list[Entity] = []  # By position, since a parameter may have no name.

    def depends(self, pattern: packs.Pattern) -> bool:
        return not self.unknown.isdisjoint(packs.mentioned(pattern))

    def parameter(self, pattern: packs.Pattern) -> str | None:
        """The parameter that the pattern is, alone."""
        if isinstance(pattern, tree.BuiltinType):
            key = typenames.auto_key(pattern)
            return key if key in self.unknown else None
        if isinstance(pattern, tree.NamedType | tree.NameExpr) and len(pattern.name.parts) == 1:
            part = pattern.name.parts[0]
            return (
                part.identifier
                if part.identifier in self.unknown and part.arguments is None
                else None
            )
        return None

    def bind(self, name: str, argument: Entity) -> bool:
        return self.found.setdefault(name, argument) == argument

    def type(self, pattern: tree.TypeExpr, actual: cpp.Type) -> bool:
        if name := self.parameter(pattern):
            return self.bind(name, TypeName(actual))
        if not self.depends(pattern):
            return not self.exact or self._is(pattern, TypeName(actual))
        match pattern:
            case tree.Qualified():
                cv = cpp.CONST * pattern.const | cpp.VOLATILE * pattern.volatile
                if self.exact and cv & ~actual.cv:
                    return False
                return self.type(pattern.inner, cpp.with_cv(actual, actual.cv & ~cv))
            case tree.PointerTo():
                return isinstance(actual, cpp.Pointer) and self.type(pattern.inner, actual.target)
            case tree.ReferenceTo():
                same_kind = isinstance(actual, cpp.Reference) and actual.rvalue == pattern.rvalue
                return same_kind and self.type(pattern.inner, cpp.without_reference(actual))
            case tree.ArrayOf():
                return isinstance(actual, cpp.Array) and self._array(pattern, actual)
            case tree.FunctionOf():
                return isinstance(actual, cpp.Function) and self._function(pattern, actual)
            case tree.NamedType() if all(
                part.arguments is None for part in pattern.name.parts[:-1]
            ):
                return self._instance(pattern.name, actual)
        return True

    def _is(self, pattern: packs.Pattern, actual: Entity) -> bool:
        try:
            return templates.resolve_argument(self.cx, pattern) == actual
        except Rejected as rejection:
            rejection.raise_if_unknown()
            return False

    def _array(self, pattern: tree.ArrayOf, actual: cpp.Array) -> bool:
        if pattern.count is not None:
            if not isinstance(actual.count, int) or not self.argument(
                pattern.count, Constant(cpp.SIZE, actual.count)
            ):
                return False
        elif actual.count is not None:
            return False
        return self.type(pattern.inner, actual.element)

    def _function(self, pattern: tree.FunctionOf, actual: cpp.Function) -> bool:
        parameters = [
            tree.PackExpansion(p.span, tree.decayed(p.type)) if p.pack else tree.decayed(p.type)
            for p in pattern.parameters
        ]
        if len(parameters) != len(actual.parameters) and not any(
            p.pack for p in pattern.parameters
        ):
            return False
        return (
            pattern.inner is None or self.type(pattern.inner, actual.result)
        ) and self.arguments(parameters, [TypeName(each) for each in actual.parameters])

    def _instance(self, name: tree.Name, actual: cpp.Type) -> bool:
        """Matches `A<T, N>`."""
        last = name.parts[-1]
        if last.arguments is None or (
            len(name.parts) > 1 and name.parts[0].identifier in self.unknown
        ):
            return True
        is_parameter = len(name.parts) == 1 and last.identifier in self.unknown
        template = None if is_parameter else lookup.maybe(self.cx, name)
        if isinstance(template, TypeName) and isinstance(template.type, cpp.Class):
            template = template.type.info.template
        if isinstance(template, Template) and template.is_alias:
            return self._alias(template, last.arguments, actual)
        for info in self._candidates(actual):
            before = dict(self.found)
            if (
                info.template is not None
                and (
                    self.bind(last.identifier, info.template)
                    if is_parameter
                    else info.template is template
                )
                and self.arguments(last.arguments, templates.flattened(info.arguments))
            ):
                return True
            self.found = before
        return False

    def _candidates(self, actual: cpp.Type) -> list[ClassInfo]:
        if not isinstance(actual, cpp.Class):
            return []
        found = [actual.info]
        for info in () if self.exact else found:
            classes.define(info)
            found += [base.info for base in info.bases]
        return found

    def _alias(self, alias: Template, patterns: Sequence[packs.Pattern], actual: cpp.Type) -> bool:
        inner = Matcher(self.cx.within(alias.scope), (each.name for each in alias.parameters))
        if not inner.type(alias.declaration.declarators[0].type, actual):
            return False
        found = [inner.found.get(each.name) for each in alias.parameters]
        if all(found):
            return self.arguments(patterns, templates.flattened(filter(None, found)))
        pairs = zip(patterns, found, strict=False)
        return all(each is None or self.argument(pattern, each) for pattern, each in pairs)

    def argument(self, pattern: packs.Pattern, actual: Entity) -> bool:
        if name := self.parameter(pattern):
            return self.bind(name, actual)
        if isinstance(pattern, tree.TypeExpr) and isinstance(actual, TypeName):
            outer, self.exact = self.exact, True
            try:
                return self.type(pattern, actual.type)
            finally:
                self.exact = outer
        return self.depends(pattern) or self._is(pattern, actual)

    def arguments(self, patterns: Sequence[packs.Pattern], actuals: Sequence[Entity]) -> bool:
        for index, pattern in enumerate(patterns):
            if isinstance(pattern, tree.PackExpansion):
                elements = [self.element_matcher() for _ in actuals[index:]]
                pairs = zip(elements, actuals[index:], strict=True)
                return all(each.argument(pattern.pattern, actual) for each, actual in pairs) and (
                    self.gather(pattern.pattern, elements)
                )
            if index >= len(actuals) or not self.argument(pattern, actuals[index]):
                return False
        return True

    def element_matcher(self) -> Matcher:
        return Matcher(self.cx, self.unknown, self.exact)

    def gather(self, pattern: packs.Pattern, elements: list[Matcher]) -> bool:
        """Makes packs of what was found for each element of an expansion."""
        for name in self.unknown.intersection(packs.mentioned(pattern)):
            found = tuple(each.found[name] for each in elements if name in each.found)
            if len(found) == len(elements) and not self.bind(name, Pack(found)):
                return False
        return True

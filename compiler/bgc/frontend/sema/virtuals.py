"""Virtual functions, for classes with one chain of polymorphic bases."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics import Span
from bgc.diagnostics.codes import sema as codes
from bgc.frontend.sema import allocation, classes, cpp, functions, layout, opaque, values
from bgc.frontend.sema.context import Context, error, unsupported
from bgc.frontend.sema.entities import ClassInfo, Function, Special
from bgc.frontend.sema.values import Value


def inherit(cx: Context, info: ClassInfo, methods: list[Function]) -> None:
    """Fills the class's table: its base's entries, overridden, then its own."""
    polymorphic = [base.info for base in info.bases if base.info.virtuals]
    if len(polymorphic) > 1:
        raise unsupported(info.span, "two base classes that both have virtual functions")
    info.virtuals = list(polymorphic[0].virtuals) if polymorphic else []
    for method in methods:
        overridden = (i for i, old in enumerate(info.virtuals) if _overrides(cx, method, old))
        if (index := next(overridden, None)) is not None:
            info.virtuals[index] = method
        elif method.type.override and _must_override(cx, method):
            message = f"'{method.identifier}' is marked 'override', but overrides nothing"
            hint = "a base must have it as `virtual`, with the same parameters and `const`"
            cx.unit.report(codes.INVALID_DECLARATION.error(method.span, message, hint))
        elif "virtual" in method.specifiers:
            info.virtuals.append(method)


def _must_override(cx: Context, method: Function) -> bool:
    """Some destructors are virtual only in libstdc++, and an error may have hidden the base's."""
    return not (method.is_destructor or cx.unit.errors or opaque.in_class(cx))


def require_concrete(cx: Context, type_: cpp.Type, span: Span) -> None:
    """For a whole object. A base may be abstract."""
    inner = cpp.innermost(type_)
    for function in inner.info.virtuals if isinstance(inner, cpp.Class) else ():
        # The table does not show it when an implicit assignment overrides one.
        if function.pure and function.identifier != "operator=" and not cx.unit.errors:
            message = f"{cpp.quote(inner)} is abstract: its '{function.identifier}' is pure virtual"
            hint = "override it with the same parameters and `const`, or use a class that does"
            raise error(codes.INVALID_DECLARATION, span, message, hint)


def _overrides(cx: Context, method: Function, old: Function) -> bool:
    if method.is_destructor or old.is_destructor:
        return method.is_destructor and old.is_destructor
    return method.identifier == old.identifier and functions.same_signature(cx.unit, method, old)


def check_results(cx: Context, info: ClassInfo) -> None:
    """Follows the layout, since an override often returns its own class."""
    for base in info.bases:
        for method, old in zip(info.virtuals, base.info.virtuals, strict=False):
            if method is not old and not method.is_destructor:
                _require_same_address(cx, method, old)


def _require_same_address(cx: Context, method: Function, old: Function) -> None:
    """A call through the base takes the override's result as it is."""
    derived, base = (functions.signature(cx.unit, each).result for each in (method, old))
    indirect = cpp.Pointer | cpp.Reference
    if isinstance(derived, indirect) and isinstance(base, indirect):
        path = classes.base_path(derived.target, base.target)
        if classes.offset_along(path or []):
            what = "an override that returns a class whose first base is not the overridden result"
            raise unsupported(method.span, what, f"return {cpp.quote(base)}")


def override_destructor(info: ClassInfo) -> None:
    for index, function in enumerate(info.virtuals):
        if function.is_destructor and info.destructor is not None:
            info.virtuals[index] = info.destructor
            info.nontrivial.add(Special.DESTROY)


def slot(function: Function) -> int | None:
    table = function.owner.virtuals if function.owner else []
    return table.index(function) if function in table else None


def _table_pointer(this: ir.Expr, span: Span) -> ir.Place:
    return values.deref(values.convert(this, ir.PointerType(layout.VIRTUAL_TABLE.type)), span)


def entry(this: ir.Expr, index: int, span: Span) -> ir.Expr:
    table = values.load(_table_pointer(this, span))
    return values.load(
        values.deref(values.offset(table, values.const(ir.I32, index, span), span), span)
    )


def has_releaser(cx: Context, type_: cpp.Type) -> bool:
    """Only a program with an `operator delete` pays for `allocation.releaser` in its tables."""
    if not (cx.unit.overloads_delete and isinstance(type_, cpp.Class)):
        return False
    return any(each.is_destructor for each in type_.info.virtuals)


def releaser_of(this: ir.Expr, span: Span) -> ir.Expr:
    """It stands just before the table's first function."""
    return entry(this, -1, span)


def install_table(cx: Context, whole: Value) -> None:
    assert isinstance(whole.type, cpp.Class)
    info, span, side = whole.type.info, whole.span, cx.builder.side
    if not info.virtuals:
        return
    key, start = (info.struct.name, side), int(has_releaser(cx, whole.type))
    if key not in cx.unit.virtual_tables:
        relocations = [ir.Relocation(0, allocation.releaser(cx, info))] if start else []
        relocations += (
            ir.Relocation(8 * index, functions.instance(cx.unit, function, side))
            for index, function in enumerate(info.virtuals, start)
            if not function.pure and function.runs_on(side)
        )
        type_ = ir.ArrayType(ir.VOID_POINTER, start + len(info.virtuals))
        table = ir.Variable(f"virtual table of {info.name}", type_, span, ir.Space.LITERAL)
        table.relocations, cx.unit.virtual_tables[key] = tuple(relocations), table
    first = values.element(
        values.var(cx.unit.virtual_tables[key], span), values.const(ir.I32, start, span), span
    )
    target = _table_pointer(values.address(whole.location, span), span)
    cx.builder.emit(ir.Store(span, target, values.address(first, span)))

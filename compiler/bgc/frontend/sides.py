"""Joins the two compilations of a source that tests `__CUDA_ARCH__`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from bgc import ir
from bgc.frontend.sema.linking import Item, by_kind, uses_of
from bgc.ir import walk


def _key(item: Item) -> Hashable:
    """What identifies a device function or variable in both compilations."""
    if isinstance(item, ir.Function):
        return item.name, item.side, tuple(parameter.spelling for parameter in item.parameters)
    return item.name, item.space, item.type, item.span[:3]


def _is_for_device(item: Item) -> bool:
    if isinstance(item, ir.Function):
        return item.side is not ir.Side.HOST
    return item.space not in (ir.Space.HOST, ir.Space.LITERAL)


def _device_items(module: ir.Module) -> dict[Hashable, Item]:
    """Those that share a key, as the kernels for two lambdas on one line do, go by their order."""
    items: list[Item] = [*module.functions, *module.globals]
    seen: Counter[Hashable] = Counter()
    found: dict[Hashable, Item] = {}
    for item in filter(_is_for_device, items):
        seen[key := _key(item)] += 1
        found[key, seen[key]] = item
    return found


def join_sides(host: ir.Module, device: ir.Module) -> ir.Module:
    """The host code of one module, made to use the device code and variables of the other."""
    own = _device_items(device)
    twins = {item: own[key] for key, item in _device_items(host).items() if key in own}

    def twin(item: Any) -> Any:
        return twins.get(item, item)

    def redirect(node: Any) -> Any:
        if isinstance(node, ir.FunctionAddress):
            return walk.replace(node, function=twin(node.function))
        return walk.replace(node, variable=twin(node.variable)) if _is_global(node) else node

    for function in host.functions:
        if function.side is ir.Side.HOST and function.body is not None:
            function.body = tuple(walk.rewrite(each, redirect) for each in function.body)
    for variable in host.globals:
        variable.relocations = tuple(
            replace(each, target=twin(each.target)) for each in variable.relocations
        )
    roots = [*own.values(), *filter(None, [host.entry])]
    functions, variables = by_kind(walk.reached(roots, uses_of))
    warnings = {(each.code, each.span[:3]): each for each in host.warnings + device.warnings}
    return replace(
        device,
        functions=functions,
        globals=variables,
        entry=host.entry,
        warnings=list(warnings.values()),
        kept=host.kept | device.kept,
        included=host.included | device.included,
    )


def _is_global(node: ir.Node) -> bool:
    return isinstance(node, ir.Var) and node.variable.space is not ir.Space.LOCAL

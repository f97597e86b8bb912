"""Runs a kernel on a fixture."""

from __future__ import annotations

from dataclasses import replace

from bgc import ir
from bgc.audit import compare
from bgc.audit.arrays import read_array
from bgc.audit.fixtures import Fixture, FixtureError
from bgc.audit.inputs import Inputs, device_variables, initial_value
from bgc.audit.numbers import Buffer
from bgc.audit.results import Race
from bgc.audit.subject import Subject
from bgc.diagnostics import KernelError
from bgc.diagnostics.codes import audit as codes
from bgc.runtime.options import Backend


def check_fixture(subject: Subject, fixture: Fixture, backend: Backend, races: list[Race]) -> None:
    """Raises KernelError unless the outputs are as expected. The reference adds to `races`."""
    span = subject.function.span
    try:
        inputs = _inputs(subject.code, fixture)
        expected = {name: _expected(fixture, name, inputs) for name in fixture.expected}
    except FixtureError as error:
        raise KernelError(codes.BAD_FIXTURE.error(span, f"{fixture.label}: {error}")) from None
    # A race may be harmless, but a fault in memory makes the outputs meaningless.
    launch = subject.run(
        fixture, inputs, backend=backend, check=None if backend == "reference" else False
    )
    if race := Race.among(launch.findings):
        races.append(replace(race, fixture=fixture.label))
    if faults := [f for f in launch.findings if f.family == "memory" and f.severity == "error"]:
        raise KernelError(*faults)
    for name, wanted in expected.items():
        tolerance = fixture.expected[name]
        for columns in zip(wanted.columns(), inputs.buffers[name].columns(), strict=True):
            if found := compare.mismatch(name, *columns, tolerance.rtol, tolerance.atol):
                message = f"{fixture.label}, on {backend}: {found}"
                if any(each.fixture == fixture.label for each in races):
                    message += "; this launch has a race, which may be the cause"
                raise KernelError(codes.UNEXPECTED_OUTPUT.error(span, message))


def _inputs(module: ir.Module, fixture: Fixture) -> Inputs:
    inputs, parameters = Inputs(), module.requested[0].parameters
    names = [each.name for each in parameters]
    if set(fixture.arguments) != set(names):
        raise FixtureError(f"the arguments must be {', '.join(names) or 'none'}")
    for parameter in parameters:
        value = fixture.arguments[parameter.name]
        if isinstance(parameter.type, ir.PointerType) and value is not None:
            name, element = f"argument '{parameter.name}'", parameter.type.pointee
            inputs.buffers[parameter.name] = read_array(name, value, element, fixture.folder)
            value = inputs.buffers[parameter.name].array
        inputs.arguments.append(value)
    variables = {each.name: each for each in device_variables(module) if each.name not in names}
    if unknown := fixture.variables.keys() - variables.keys():
        raise FixtureError(f"the kernel uses no variable '{min(unknown)}'")
    for name, variable in variables.items():
        given = fixture.variables.get(name)
        inputs.buffers[name] = (
            initial_value(variable)
            if given is None
            else read_array(f"variable '{name}'", given, variable.type, fixture.folder)
        )
        if not len(inputs.buffers[name].array):
            raise FixtureError(f"variable '{name}': it has no values")
        inputs.variables.append(name)
    return inputs


def _expected(fixture: Fixture, name: str, inputs: Inputs) -> Buffer:
    if name not in inputs.buffers:
        raise FixtureError(f"'{name}' is not one of the outputs: {', '.join(inputs.buffers)}")
    actual = inputs.buffers[name]
    values = fixture.expected[name].values
    wanted = read_array(f"expected '{name}'", values, actual.element, fixture.folder)
    if len(wanted.array) != len(actual.array):
        raise FixtureError(f"'{name}' has {len(actual.array)} elements, not {len(wanted.array)}")
    return wanted

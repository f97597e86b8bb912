"""What `include/bgc/cublas/mixed.h` asks about the types behind `void *` arguments."""

from __future__ import annotations

from bgc import ir
from bgc.diagnostics.codes import program as codes
from bgc.program.process import Process, supplies
from bgc.runtime.libraries import CUBLAS

# By `cudaDataType`.
_NAMES = {0: "float", 1: "double", 2: "__half", 10: "int", 14: "__nv_bfloat16"}
_NUMBERS = {name: number for number, name in _NAMES.items()}
_SCALARS: dict[ir.Type, str] = {ir.F32: "float", ir.F64: "double", ir.I32: "int"}
_UNTYPED = -1


@supplies("__bgc_variable_data_type", quick=True)
def variable_data_type(process: Process, pointer: int) -> int:
    allocation = process.machine.allocation(pointer)
    if not allocation or not allocation.variable:
        return _UNTYPED
    type_ = allocation.variable.type
    name = type_.name if isinstance(type_, ir.StructType) else _SCALARS.get(type_, "")
    return _NUMBERS.get(name, _UNTYPED)


@supplies("__bgc_wrong_data_type", quick=True)
def warn_of_data_type(process: Process, name: int, given: int, chooser: int, wanted: int) -> None:
    span = process.machine.caller
    argument, choice = (process.memory.string(each).decode() for each in (name, chooser))
    message = (
        f"{CUBLAS.called_at(span)} takes `{argument}` as `{_NAMES[wanted]}`, since `{choice}` "
        f"says so, but it points to `{_NAMES[given]}`"
    )
    hint = f"nothing is converted: pass a pointer to `{_NAMES[wanted]}`, or change `{choice}`"
    process.findings.add(codes.WRONG_DATA_TYPE.warning(span, message, hint))

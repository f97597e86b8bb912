"""The IR: typed, structured, and explicit about conversions and the order of effects.

An *expression* has no effect, though it may read memory. A *place* names memory. Only a
*statement* writes, calls or synchronises. Nodes are never changed once built, so they may be
shared; a pass returns new ones. Every node spans the source it came from.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import field
from enum import Enum
from pathlib import Path
from typing import Literal

from bgc.diagnostics import NOWHERE, Diagnostic, Span
from bgc.ir.builtins import Builtin
from bgc.ir.types import StructField, Type
from bgc.records import record


class Space(Enum):
    """Where a variable lives."""

    LOCAL = "local"  # A parameter, local or temporary: one for each thread and call.
    SHARED = "shared"  # One for each block.
    DYNAMIC_SHARED = "dynamic shared"  # All such variables start at one address.
    DEVICE = "device"
    CONSTANT = "constant"
    MANAGED = "managed"
    HOST = "host"
    LITERAL = "literal"  # A string literal or constant table, readable by host and device alike.


DEVICE_SPACES = (Space.DEVICE, Space.CONSTANT, Space.MANAGED)  # Each variable is an allocation.
SHARED_SPACES = (Space.SHARED, Space.DYNAMIC_SHARED)


@record(slots=True, eq=False)
class Relocation:
    """A pointer in a variable's initial bytes: `addend` bytes past `target`, stored at `offset`."""

    offset: int
    target: Variable | Function
    addend: int = 0


@record(slots=True, eq=False)
class Variable:
    """Compared by identity; names repeat. A temporary has an empty name."""

    name: str
    type: Type
    span: Span = NOWHERE
    space: Space = Space.LOCAL
    align: int = 0  # Set where the source asks for more than the type's alignment.
    spelling: str = ""  # The C++ type, such as `const float *`, for parameters and globals.
    points_to_const: bool = False
    # Outside LOCAL and the shared spaces, the bytes it starts with. The rest are zero.
    initial: bytes = b""
    relocations: tuple[Relocation, ...] = ()


# Places


@record(slots=True, eq=False)
class Var:
    type: Type
    span: Span
    variable: Variable


@record(slots=True, eq=False)
class Deref:
    """What a pointer points to. `p[i]` is `Deref(Offset(p, i))`."""

    type: Type
    span: Span
    pointer: Expr


@record(slots=True, eq=False)
class Element:
    """An element of an array; `index` has any integer type of 32 or 64 bits.

    As on the hardware, an index may pass the end of an inner array and reach the next row.
    """

    type: Type
    span: Span
    base: Place
    index: Expr


@record(slots=True, eq=False)
class Member:
    type: Type
    span: Span
    base: Place
    field: StructField


Place = Var | Deref | Element | Member


# Expressions


@record(slots=True, eq=False)
class Const:
    """A value within its type's range. For an array or struct, 0: every byte is zero."""

    type: Type
    span: Span
    value: int | float


@record(slots=True, eq=False)
class Load:
    """Arrays and structs are loaded, stored, passed and returned whole, as copies of bytes."""

    type: Type
    span: Span
    place: Place
    volatile: bool = False


@record(slots=True, eq=False)
class Address:
    """The address of a place, which is not accessed. An array decays to that of element 0."""

    type: Type
    span: Span
    place: Place


@record(slots=True, eq=False)
class FunctionAddress:
    type: Type
    span: Span
    function: Function


@record(slots=True, eq=False)
class Offset:
    """`pointer + index`, counted in pointees; `index` has any integer type of 32 or 64 bits."""

    type: Type
    span: Span
    pointer: Expr
    index: Expr


UnaryOp = Literal["-", "~", "!"]
BinaryOp = Literal[
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "&&", "||"
]


@record(slots=True, eq=False)
class Unary:
    """`-` takes a number and `~` an integer, of 32 or 64 bits. `!` takes a bool."""

    type: Type
    span: Span
    op: UnaryOp
    operand: Expr


@record(slots=True, eq=False)
class Binary:
    """Both operands have one type of 32 or 64 bits, except that a shift's count is a u32.

    Comparisons give a bool, and also take pointers. `&&` and `||` take bools, and evaluate the
    right side only if it decides. `%` takes integers. Integers wrap. In device code, as on the
    hardware, a shift by the width or more shifts every bit out, and an integer divided by zero has
    all bits set (as has the remainder). In host code the count is masked and the division traps.
    """

    type: Type
    span: Span
    op: BinaryOp
    left: Expr
    right: Expr


@record(slots=True, eq=False)
class Convert:
    """C's conversion between bools, numbers and pointers; pointers convert to and from u64 only.

    Floats round to nearest even. A float becomes an integer of 32 or 64 bits, rounded toward zero
    and saturated; NaN gives 0 in 32 bits and the top bit alone in 64. Nothing converts to bool:
    that is a comparison.
    """

    type: Type
    span: Span
    operand: Expr


@record(slots=True, eq=False)
class Select:
    """`condition ? then : otherwise` on scalars. Only the chosen side is evaluated."""

    type: Type
    span: Span
    condition: Expr
    then: Expr
    otherwise: Expr


@record(slots=True, eq=False)
class Intrinsic:
    """A pure builtin."""

    type: Type
    span: Span
    builtin: Builtin
    arguments: tuple[Expr, ...]


Expr = (
    Const
    | Load
    | Address
    | FunctionAddress
    | Offset
    | Unary
    | Binary
    | Convert
    | Select
    | Intrinsic
)


# Statements


@record(slots=True, eq=False)
class Label:
    """Identifies a loop or block to the jumps inside it."""

    name: str = ""


@record(slots=True, eq=False)
class Declare:
    """Starts a local's life, which lasts to the end of the enclosing body.

    Each local is declared once: here, as a parameter, or as the `result` of a statement.
    With no `value` it is uninitialised.
    """

    span: Span
    variable: Variable
    value: Expr | None = None


@record(slots=True, eq=False)
class Store:
    span: Span
    place: Place
    value: Expr
    volatile: bool = False


@record(slots=True, eq=False)
class Call:
    """Declares `result`, if any. A variadic callee's last argument points to 8-byte slots."""

    span: Span
    result: Variable | None
    function: Function
    arguments: tuple[Expr, ...]


@record(slots=True, eq=False)
class CallIndirect:
    span: Span
    result: Variable | None
    pointer: Expr
    arguments: tuple[Expr, ...]


@record(slots=True, eq=False)
class Perform:
    """A builtin that has an effect. Declares `result`, if any."""

    span: Span
    result: Variable | None
    builtin: Builtin
    arguments: tuple[Expr, ...]


@record(slots=True, eq=False)
class Launch:
    """`kernel<<<grid, block, shared_bytes, stream>>>(arguments)`, from the host or the device.

    `configuration` is three u32 for the grid, three for the block, then the two others as u64.
    """

    span: Span
    kernel: Expr
    configuration: tuple[Expr, ...]
    arguments: tuple[Expr, ...]


@record(slots=True, eq=False)
class If:
    span: Span
    condition: Expr
    then: Body
    otherwise: Body = ()


@record(slots=True, eq=False)
class Switch:
    """Runs one body: `bodies[i]` if the integer is in `cases[i]`, else `default`."""

    span: Span
    value: Expr
    cases: tuple[tuple[int, ...], ...]
    bodies: tuple[Body, ...]
    default: Body = ()


@record(slots=True, eq=False)
class Loop:
    """`while (condition) { body; step }`. `Continue` goes to `step`, which may `Break`.

    `step` cannot see the body's locals. `unroll` is the count of a `#pragma unroll`, 0 for one
    without a count.
    """

    span: Span
    label: Label
    condition: Expr
    body: Body
    step: Body = ()
    unroll: int | None = None


@record(slots=True, eq=False)
class Block:
    """A scope, which `Break` can leave."""

    span: Span
    label: Label
    body: Body


@record(slots=True, eq=False)
class Break:
    """Leaves any enclosing loop or block."""

    span: Span
    label: Label


@record(slots=True, eq=False)
class Continue:
    span: Span
    label: Label


@record(slots=True, eq=False)
class Return:
    span: Span
    value: Expr | None = None


Stmt = (
    Declare
    | Store
    | Call
    | CallIndirect
    | Perform
    | Launch
    | If
    | Switch
    | Loop
    | Block
    | Break
    | Continue
    | Return
)
Body = tuple[Stmt, ...]
Node = Place | Expr | Stmt


class Side(Enum):
    """Where a function runs. A `__host__ __device__` function becomes one of each."""

    HOST = "host"
    DEVICE = "device"
    KERNEL = "kernel"


@record(slots=True, eq=False, weakref_slot=True)
class Function:
    """`name` is as C++ spells it (`ns::reduce<float, 256>`); overloads share it.

    A host function with no `body` is one that the program's runtime supplies. A function with a
    result never runs off its end. Code from bgc's own headers has spans in library files, and is
    reported at the user's call.
    """

    name: str
    side: Side
    parameters: tuple[Variable, ...]
    result: Type
    span: Span
    body: Body | None = field(default=None, repr=False)
    max_threads: int | None = None  # From `__launch_bounds__`.


def identifier(name: str) -> str:
    """Of a function's name: `sum` for `ns::sum<float>`."""
    return name.partition("<")[0].rpartition("::")[2].strip()


@record(slots=True, eq=False, weakref_slot=True)
class Module:
    """A whole program.

    `globals` holds every variable outside `Space.LOCAL`. `entry`, `i32(i32 argc, **i8 argv)`, runs
    static constructors, `main` and static destructors. `library` compiles, by name, a device
    function of bgc's headers, for a backend that lacks an operation; those use no globals but
    literals.
    """

    functions: list[Function]
    globals: list[Variable]
    entry: Function | None
    library: Callable[[str], Function]
    warnings: list[Diagnostic] = field(default_factory=list)
    requested: list[Function] = field(default_factory=list)  # Those asked for by name, in order.
    kernel_templates: list[str] = field(default_factory=list)
    included: dict[Path, str] = field(default_factory=dict)  # The user's headers, as read.
    kept: frozenset[Function] = frozenset()  # The library's, which later compiles will share.

    @property
    def kernels(self) -> list[Function]:
        return [function for function in self.functions if function.side is Side.KERNEL]

"""Instructions for operators, conversions and pure builtins, whose operands are on the stack."""

from __future__ import annotations

from bgc import ir
from bgc.ir.evaluate import COMPARISONS
from bgc.wasm.values import sign, value_type

UNLIKELY = '(@metadata.code.branch_hint "\\00")'
# Scratch locals, which are only held between instructions that evaluate nothing else.
SCRATCH = [f"(local ${name}_{t} {t})" for name in "ab" for t in ("i32", "i64", "f32", "f64")]

PLAIN = {"+": "add", "-": "sub", "*": "mul", "&": "and", "|": "or", "^": "xor", "<<": "shl"}
PLAIN |= {"==": "eq", "!=": "ne"}
SIGNED = {"/": "div", "%": "rem", ">>": "shr", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
_DIRECT = {
    "sqrt": "{t}.sqrt",
    "fabs": "{t}.abs",
    "floor": "{t}.floor",
    "ceil": "{t}.ceil",
    "trunc": "{t}.trunc",
    "rint": "{t}.nearest",
    "copysign": "{t}.copysign",
    "f32_bits": "i32.reinterpret_f32",
    "f64_bits": "i64.reinterpret_f64",
    "f32_from_bits": "f32.reinterpret_i32",
    "f64_from_bits": "f64.reinterpret_i64",
    "popcount": "{t}.popcnt",
    "clz": "{t}.clz",
    "ctz": "{t}.ctz",
    "min": "{keep} {a} {b} {a} {b} {t}.lt_{s} select",
    "max": "{keep} {a} {b} {a} {b} {t}.gt_{s} select",
    "fmin": "{keep} {not_nan} {t}.min",
    "fmax": "{keep} {not_nan} {t}.max",
    "approx_rsqrt": "f32.sqrt local.set $a_f32 f32.const 1 {a} f32.div",
}


def _scratch(type_: ir.Type) -> tuple[str, str, str]:
    """Instructions that keep two operands, and that give the first and the second again."""
    t = value_type(type_)
    return f"local.set $b_{t} local.set $a_{t}", f"local.get $a_{t}", f"local.get $b_{t}"


def binary(op: str, type_: ir.Type) -> str:
    """As WebAssembly defines it: a shift's count is masked, and division may trap."""
    t = value_type(type_)
    widen = "i64.extend_i32_u " if op in ("<<", ">>") and t == "i64" else ""
    if op in PLAIN:
        return f"{widen}{t}.{PLAIN[op]}"
    suffix = "" if isinstance(type_, ir.FloatType) else f"_{sign(type_)}"
    assert op in COMPARISONS or op in ("/", "%", ">>")
    return f"{widen}{t}.{SIGNED[op]}{suffix}"


def clamped_shift(op: str, type_: ir.Type) -> str:
    """A count of the width or more shifts every bit out."""
    t, width, count = value_type(type_), type_.size * 8, "local.get $b_i32"
    small = f"{count} i32.const {width} i32.lt_u select"
    if op == ">>" and ir.is_signed(type_):
        return f"local.tee $b_i32 i32.const {width - 1} {small} {binary(op, type_)}"
    return f"local.tee $b_i32 {binary(op, type_)} {t}.const 0 {small}"


def guarded_division(op: str, type_: ir.Type, by_zero: str) -> str:
    """`by_zero` gives the result for a divisor of zero. The least integer over -1 wraps."""
    t = value_type(type_)
    keep, a, b = _scratch(type_)
    divide = f"{a} {b} {binary(op, type_)}"
    if op == "/" and ir.is_signed(type_):
        negate = f"{t}.const 0 {a} {t}.sub"
        divide = f"{b} {t}.const -1 {t}.eq {UNLIKELY} if (result {t}) {negate} else {divide} end"
    return f"{keep} {b} {t}.eqz {UNLIKELY} if (result {t}) {by_zero} else {divide} end"


def unary(op: str, type_: ir.Type) -> str:
    t = value_type(type_)
    if op == "!":
        return "i32.eqz"
    if isinstance(type_, ir.FloatType):
        return f"{t}.neg"
    return f"{t}.const -1 {t}.{'mul' if op == '-' else 'xor'}"


def convert(source: ir.Type, target: ir.Type) -> str:
    s, t = value_type(source), value_type(target)
    if isinstance(target, ir.FloatType):
        if source == ir.U64:
            # Cranelift's unsigned form waits for whatever its register last held.
            a, test = "local.get $a_i64", f"i64.const 0 i64.lt_s {UNLIKELY} if (result {t})"
            return f"local.tee $a_i64 {test} {a} {t}.convert_i64_u else {a} {t}.convert_i64_s end"
        if not isinstance(source, ir.FloatType):
            return f"{t}.convert_{s}_{sign(source)}"
        return "" if s == t else "f32.demote_f64" if t == "f32" else "f64.promote_f32"
    if isinstance(source, ir.FloatType):
        code = f"{t}.trunc_sat_{s}_{sign(target)}"
        if t == "i64":
            a = f"local.get $a_{s}"
            code = f"local.tee $a_{s} {code} i64.const {1 << 63} {a} {a} {s}.eq select"
    elif s == t:
        code = ""
    else:
        code = "i32.wrap_i64" if t == "i32" else f"i64.extend_i32_{sign(source)}"
    if isinstance(target, ir.IntType) and target.bits < 32:
        extend = f"i32.extend{target.bits}_s"
        code += f" {extend}" if target.signed else f" i32.const {target.max} i32.and"
    return code


def intrinsic(name: str, type_: ir.Type, arguments: list[str]) -> str | None:
    """None for a builtin that WebAssembly lacks. `type_` is the first argument's."""
    t = value_type(type_)
    if name == "fma":
        lanes = "f32x4" if t == "f32" else "f64x2"
        vectors = " ".join(f"{argument} {lanes}.splat" for argument in arguments)
        return f"{vectors} {lanes}.relaxed_madd {lanes}.extract_lane 0"
    if name not in _DIRECT:
        return None
    keep, a, b = _scratch(type_)
    not_nan = f"{a} {b} {a} {a} {t}.eq select {b} {a} {b} {b} {t}.eq select"
    code = _DIRECT[name].format(t=t, s=sign(type_), keep=keep, a=a, b=b, not_nan=not_nan)
    return f"{' '.join(arguments)} {code}"


def atomic_update(name: str, type_: ir.Type, old: str, operands: list[str]) -> str:
    """The value that an atomic stores."""
    operation = name.removeprefix("atomic_")
    if operation == "exchange":
        return operands[0]
    if operation == "cas":
        return f"{operands[1]} {old} {old} {operands[0]} {binary('==', type_)} select"
    combined = intrinsic(operation, type_, [old, operands[0]])
    return combined or f"{old} {operands[0]} {value_type(type_)}.{operation}"

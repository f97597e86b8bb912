"""Turns printing and queued work into log records, and assert and trap into a return."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import partial, reduce
from itertools import count

from bgc import ir
from bgc.diagnostics import Span
from bgc.ir import walk
from bgc.lowering import build
from bgc.lowering.features import Use, use
from bgc.lowering.log import NULL_TEXT, Addressed, LogSite, Raw, Text, Value
from bgc.lowering.status import Failure
from bgc.passes import inline_calls, optimize
from bgc.passes.building import read, with_body
from bgc.printf import Conversion, Star, conversions


@dataclass
class Output:
    sites: list[LogSite] = field(default_factory=list)
    assertions: list[str] = field(default_factory=list)
    uses: list[Use] = field(default_factory=list)


def lower_output(kernel: ir.Function, module: ir.Module) -> tuple[ir.Function, Output]:
    """Every function that prints, stops or launches must have been inlined."""
    lowering = _Lowering(kernel, module)
    body = lowering.body(kernel.body or (), (), ())
    kernel = with_body(kernel, (*lowering.prologue, *body))
    if lowering.scanner:
        kernel = inline_calls(kernel, lambda callee: callee is lowering.scanner)
    return kernel, lowering.output


def _is_logged(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Launch) or (
        isinstance(statement, ir.Perform)
        and statement.builtin.name in ("printf", "queue_copy", "queue_fill")
    )


class _Lowering:
    def __init__(self, kernel: ir.Function, module: ir.Module) -> None:
        self._module = module
        self.scanner: ir.Function | None = None
        self.output = Output()
        self.prologue: list[ir.Stmt] = []
        self._positions = count()
        self._passed: tuple[ir.Load, ...] = ()
        if any(map(_is_logged, walk.statements(kernel.body or ()))):
            self._passed = tuple(
                build.hold(name, build.u32(0, kernel.span), self.prologue)
                for name in ("grid_syncs", "barriers")
            )

    def body(self, body: ir.Body, path: tuple[int, ...], turns: tuple[ir.Expr, ...]) -> ir.Body:
        out: list[ir.Stmt] = []
        for statement in body:
            if _is_logged(statement):
                out += self._log(statement, (*path, next(self._positions)), turns)
            elif isinstance(statement, ir.Perform):
                out += self._perform(statement)
            elif self._passed and _is_loop_that_logs(statement):
                out += self._counted_loop(statement, path, turns)
            else:
                out.append(walk.map_bodies(statement, lambda inner: self.body(inner, path, turns)))
        return tuple(out)

    def _counted_loop(
        self, loop: ir.Stmt, path: tuple[int, ...], turns: tuple[ir.Expr, ...]
    ) -> list[ir.Stmt]:
        assert isinstance(loop, ir.Loop)
        out: list[ir.Stmt] = []
        turn = build.hold("turn", build.u32(0, loop.span), out)
        path, turns = (*path, next(self._positions)), (*turns, turn)
        body = (build.increment(turn), *self.body(loop.body, path, turns))
        return [*out, walk.replace(loop, body=body, step=self.body(loop.step, path, turns))]

    def _perform(self, statement: ir.Perform) -> list[ir.Stmt]:
        name, span = statement.builtin.name, statement.span
        if statement.builtin.effect is ir.Effect.BARRIER and self._passed:
            return [statement, build.increment(self._passed[name != "grid_sync"])]
        if statement.builtin.effect is not ir.Effect.STOP:
            return [statement]
        self.output.uses.append(use("assert and trap", span))
        if name == "trap":
            return [build.perform("fail", Failure.TRAP, span=span), ir.Return(span)]
        number = build.u32(len(self.output.assertions), span)
        condition = _literal(statement.arguments[0]) or b""
        self.output.assertions.append(condition.decode(errors="replace"))
        return [build.perform("fail_assertion", number, span=span), ir.Return(span)]

    def _log(
        self, statement: ir.Stmt, path: tuple[int, ...], turns: tuple[ir.Expr, ...]
    ) -> list[ir.Stmt]:
        span = statement.span
        record = _Record(span)
        record.parts += (*self._passed, *turns)
        if isinstance(statement, ir.Launch):
            values = [record.number(each) for each in (statement.kernel, *statement.configuration)]
            values += map(record.raw, statement.arguments)
            site, feature = LogSite("launch", span, path, tuple(values)), "child launch"
        elif isinstance(statement, ir.Perform) and statement.builtin.name == "printf":
            site = LogSite("printf", span, path, self._printed(record, *statement.arguments))
            feature = "printf"
        else:
            assert isinstance(statement, ir.Perform)
            values = [record.number(argument) for argument in statement.arguments]
            copies = statement.builtin.name == "queue_copy"
            site = LogSite("queue_copy" if copies else "queue_fill", span, path, tuple(values))
            feature = "device-side copy"
        self.output.sites.append(site)
        self.output.uses.append(use(feature, span))
        return record.write(len(self.output.sites))

    def _printed(self, record: _Record, format_: ir.Expr, *given: ir.Expr) -> tuple[Value, ...]:
        choices = _choices(format_)
        values: list[Value] = [record.text(format_)]
        for index, argument in enumerate(given):
            if not isinstance(argument.type, ir.PointerType):
                values.append(record.number(argument))
            elif None in choices:
                is_known = _literal(argument) is not None
                most = None if is_known else self._scan(record, format_, given, index)
                values.append(record.addressed(argument, most))
            else:
                letters = {each.letter for known in choices for each in _takers(known, index)}
                if "s" in letters:
                    log = record.text if letters == {"s"} else record.addressed
                    values.append(log(argument, _most_printed(format_, given, index)))
                else:
                    values.append(record.number(argument))
        return tuple(values)

    def _scan(
        self, record: _Record, format_: ir.Expr, given: tuple[ir.Expr, ...], index: int
    ) -> ir.Expr:
        """Has the shader read the format, for the most bytes of an argument that it prints."""
        span, out = record.span, record.before
        self.scanner = self.scanner or optimize(self._module.library("__bgc_most_printed"))
        numbers = ir.Variable("numbers", ir.ArrayType(ir.U32, len(given)), span)
        out.append(build.declare(numbers, span=span))
        for place, each in enumerate(given):
            out.append(build.store(build.element(numbers, place), _as_precision(each), span))
        first, most = build.address(build.element(numbers, 0)), ir.Variable("most", ir.U32, span)
        arguments = format_, first, build.u32(len(given), span), build.u32(index, span)
        out.append(ir.Call(span, most, self.scanner, arguments))
        return read(most, span)


def _is_loop_that_logs(statement: ir.Stmt) -> bool:
    return isinstance(statement, ir.Loop) and any(map(_is_logged, walk.statements((statement,))))


def _choices(format_: ir.Expr) -> list[bytes | None]:
    """Each string that it may be. None is one that is not a literal."""
    if isinstance(choice := _uncast(format_), ir.Select):
        return _choices(choice.then) + _choices(choice.otherwise)
    return [_literal(format_)]


def _takers(format_: bytes | None, index: int) -> list[Conversion]:
    """With `n$`, several conversions can take one argument."""
    return [each for each in conversions(format_ or b"") if each.argument == index]


def _most_printed(format_: ir.Expr, given: tuple[ir.Expr, ...], index: int) -> ir.Expr | None:
    """How many bytes of an argument a choice of literals prints as a string. None is all."""
    span = format_.span
    if isinstance(choice := _uncast(format_), ir.Select):
        then, otherwise = (_most_printed(f, given, index) for f in (choice.then, choice.otherwise))
        if then is None and otherwise is None:
            return None
        return build.select(choice.condition, then or ir.U32.max, otherwise or ir.U32.max)
    limits: list[ir.Expr] = []
    for each in _takers(_literal(format_), index):
        match each.letter, each.precision:
            case "s", -1:
                return None
            case "s", int(precision):
                limits.append(build.u32(precision, span))
            case "s", Star(argument) if 0 <= argument < len(given):
                limits.append(_as_precision(given[argument]))
    return reduce(partial(build.intrinsic, "max", span), limits or [build.u32(0, span)])


def _as_precision(argument: ir.Expr) -> ir.Expr:
    """A negative one is no limit."""
    if isinstance(argument.type, ir.IntType):
        return build.convert(argument, ir.U32)
    return build.u32(ir.U32.max, argument.span)


def _uncast(pointer: ir.Expr) -> ir.Expr:
    return _uncast(pointer.operand) if isinstance(pointer, ir.Convert) else pointer


def _literal(pointer: ir.Expr) -> bytes | None:
    """The string, if the pointer is the start of a literal."""
    pointer = _uncast(pointer)
    if not isinstance(pointer, ir.Address):
        return None
    place = pointer.place
    if isinstance(place, ir.Element) and isinstance(place.index, ir.Const):
        place = place if place.index.value else place.base
    if isinstance(place, ir.Var) and place.variable.space is ir.Space.LITERAL:
        return place.variable.initial.partition(b"\0")[0]
    return None


@dataclass
class _Bytes:
    pointer: ir.Expr
    length: ir.Expr


@dataclass
class _Record:
    """Collects a record's words and runs of bytes, and the statements that work them out."""

    span: Span
    parts: list[ir.Expr | _Bytes] = field(default_factory=list)
    before: list[ir.Stmt] = field(default_factory=list)

    def number(self, value: ir.Expr) -> Value:
        type_ = value.type
        if ir.is_aggregate(type_):
            return self.raw(value)
        if isinstance(type_, ir.FloatType):
            value = build.intrinsic(f"{type_}_bits", self.span, value)
        if type_.size == 8:
            bits = build.hold("bits", build.convert(value, ir.U64), self.before)
            self.parts += (build.convert(half, ir.U32) for half in _halves(bits))
        else:
            self.parts.append(build.convert(value, ir.U32))
        return type_

    def raw(self, value: ir.Expr) -> Value:
        if ir.is_aggregate(value.type):
            copy = build.hold("argument", value, self.before)
            length = build.u32(value.type.size, self.span)
            self.parts.append(_Bytes(build.address(copy.place), length))
        else:
            self.number(value)
        return Raw(value.type.size)

    def addressed(self, pointer: ir.Expr, most: ir.Expr | None) -> Value:
        self.number(pointer)
        return Addressed(self.text(pointer, most))

    def text(self, pointer: ir.Expr, most: ir.Expr | None = None) -> bytes | Text:
        known = _literal(pointer)
        if known is not None:
            return known
        span = self.span
        start = build.hold("text", pointer, self.before)
        length = build.hold("length", build.u32(0, span), self.before)
        exists = build.binary(start, "!=", 0)
        character = build.convert(build.load(build.pointee(start, ir.U8, length)), ir.U32)
        goes_on = build.binary(exists, "&&", build.binary(length, "<", most)) if most else exists
        more = build.binary(goes_on, "&&", build.binary(character, "!=", 0))
        self.before.append(ir.Loop(span, ir.Label(), more, (), (build.increment(length),)))
        header = ir.Select(ir.U32, span, exists, length, build.u32(NULL_TEXT, span))
        self.parts += (header, _Bytes(start, length))
        return Text()

    def write(self, site: int) -> list[ir.Stmt]:
        span, out = self.span, self.before
        words = sum(not isinstance(part, _Bytes) for part in self.parts)
        total: ir.Expr = build.u32(words, span)
        for part in self.parts:
            if isinstance(part, _Bytes):
                total = build.binary(total, "+", _words(part.length))
        first = ir.Variable("record", ir.U32, span)
        out.append(build.perform("log_reserve", site, total, result=first, span=span))
        start, skip = read(first, span), 0
        for part in self.parts:
            at = build.binary(start, "+", skip) if skip else start
            if isinstance(part, _Bytes):
                out += _write_bytes(at, part)
                start = build.hold("record", build.binary(at, "+", _words(part.length)), out)
                skip = 0
            else:
                out.append(build.perform("log_word", at, part, span=span))
                skip += 1
        return out


def _halves(bits: ir.Expr) -> tuple[ir.Expr, ir.Expr]:
    return bits, build.binary(bits, ">>", 32)


def _words(length: ir.Expr) -> ir.Expr:
    return build.binary(build.binary(length, "+", 3), ">>", 2)


def _write_bytes(at: ir.Expr, run: _Bytes) -> list[ir.Stmt]:
    def write(index: ir.Expr) -> list[ir.Stmt]:
        byte = build.convert(build.load(build.pointee(run.pointer, ir.U8, index)), ir.U32)
        shifted = build.binary(byte, "<<", build.binary(build.binary(index, "&", 3), "*", 8))
        word = build.binary(at, "+", build.binary(index, ">>", 2))
        return [build.perform("log_word", word, shifted, span=at.span)]

    return build.repeat(run.length, write)

"""nvcc's command line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bgc.cli.sources import parse_defines
from bgc.cli.terminal import UsageError

# These tune machine code, linking or nvcc's own messages, none of which bgc has.
_IGNORED_WITH_VALUE = """
    arch gpu-architecture code gpu-code gencode generate-code O optimize l library L library-path
    Xcompiler compiler-options Xptxas ptxas-options Xlinker linker-options Xnvlink Xcudafe
    ccbin compiler-bindir rdc relocatable-device-code maxrregcount fmad ftz prec-div prec-sqrt
    default-stream cudart m machine x t threads Werror diag-suppress dopt
"""
_IGNORED = """
    g debug G device-debug lineinfo generate-line-info pg profile w disable-warnings v verbose
    use_fast_math expt-relaxed-constexpr expt-extended-lambda extended-lambda restrict link
    res-usage resource-usage allow-unsupported-compiler forward-unknown-to-host-compiler
    extra-device-vectorization src-in-ptx source-in-ptx keep dlto
"""
_NO_SUCH_OUTPUT = "ptx cubin fatbin shared lib dlink device-link E preprocess M"
_SHORT_NAMES = {
    "define-macro": "D",
    "undefine-macro": "U",
    "include-path": "I",
    "isystem": "I",
    "system-include": "I",
    "output-file": "o",
    "compile": "c",
    "dc": "c",
    "device-c": "c",
    "version": "V",
    "help": "h",
}
_WITH_VALUE = {"D", "U", "I", "o", "std", "run-args", *_IGNORED_WITH_VALUE.split()}
_SWITCHES = {"c", "run", "V", "h", *_IGNORED.split()}
_JOINED_TO_VALUE = "DUIlLOm"
_STANDARDS = {
    "c++03": "199711L",
    "c++11": "201103L",
    "c++14": "201402L",
    "c++17": "201703L",
    "c++20": "202002L",
}


@dataclass
class Flags:
    inputs: list[Path] = field(default_factory=list)
    output: Path | None = None
    defines: dict[str, str] = field(default_factory=dict)
    include_dirs: list[Path] = field(default_factory=list)
    run_arguments: list[str] = field(default_factory=list)
    switches: set[str] = field(default_factory=set)


def parse_flags(words: Iterable[str]) -> Flags:
    flags = Flags()
    for name, value in _options(iter(words)):
        values = value.split(",")
        match name:
            case "":
                flags.inputs.append(Path(value))
            case "o":
                flags.output = Path(value)
            case "D":
                flags.defines |= parse_defines(values)
            case "U":
                flags.defines = {k: v for k, v in flags.defines.items() if k not in values}
            case "I":
                flags.include_dirs += map(Path, values)
            case "std" if value in _STANDARDS:
                flags.defines["__cplusplus"] = _STANDARDS[value]
            case "std":
                raise UsageError(f"-std must be one of {', '.join(_STANDARDS)}, not '{value}'")
            case "run-args":
                flags.run_arguments += values
            case _:
                flags.switches.add(name)
    return flags


def _options(words: Iterator[str]) -> Iterator[tuple[str, str]]:
    """Each option by its short name, with its value. An input file has no name."""
    for word in words:
        name, equals, value = word.lstrip("-").partition("=")
        name = _SHORT_NAMES.get(name, name)
        if not word.startswith("-"):
            yield "", word
        elif name in _WITH_VALUE:
            given = value if equals else next(words, None)
            if given is None:
                raise UsageError(f"nvcc's option {word} needs a value")
            yield name, given
        elif name in _SWITCHES or name.startswith("W"):
            yield name, ""
        elif name in _NO_SUCH_OUTPUT.split():
            raise UsageError(f"bgc builds only programs, so it has no {word}; see `bgc compile`")
        elif word[2:] and word[1] in _JOINED_TO_VALUE:
            yield word[1], word[2:]
        else:
            raise UsageError(f"bgc does not know nvcc's option {word}")

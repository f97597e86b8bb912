"""Source files to tokens: directives, macros and the library's headers."""

from bgc.frontend.preprocess.unit import Preprocessed, preprocess, read_source

__all__ = ["Preprocessed", "preprocess", "read_source"]

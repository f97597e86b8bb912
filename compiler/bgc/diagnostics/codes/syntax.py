"""Problems in characters, directives, macros and grammar."""

from bgc.diagnostics.diagnostic import Code

STRAY_CHARACTER = Code(
    "stray-character",
    "syntax",
    "A character that is no part of C++, often a curly quote or a no-break space that was pasted "
    "from a slide or a web page.",
    "remove it, or type this part again",
)
UNTERMINATED = Code(
    "unterminated",
    "syntax",
    "A comment, string or character literal is opened and never closed.",
    "add the closing mark",
)
BAD_LITERAL = Code(
    "bad-literal",
    "syntax",
    "A string or character literal is empty, wide or has a bad escape.",
    "check its quotes and backslashes",
)
UNBALANCED_BRACKET = Code(
    "unbalanced-bracket",
    "syntax",
    "A parenthesis, square bracket or brace has no partner.",
    "check that each bracket near here has its partner",
)
MISSING_SEMICOLON = Code(
    "missing-semicolon",
    "syntax",
    "A statement or declaration does not end in a semicolon.",
    "add `;` here",
)
SYNTAX_ERROR = Code(
    "syntax-error",
    "syntax",
    "The tokens here do not form C++.",
    "look for a slip here, or at the end of the line before",
)
UNSUPPORTED_SYNTAX = Code(
    "unsupported-syntax",
    "syntax",
    "Valid C++ that bgc does not read, such as a pointer to a member.",
    "the source may be valid CUDA: write this part another way",
)
SOURCE_LIMIT = Code(
    "source-limit",
    "syntax",
    "The source is past a limit on its size, its nesting, its includes or its macro expansion.",
    "make it smaller or simpler",
)
BAD_DIRECTIVE = Code(
    "bad-directive",
    "preprocessor",
    "A line that starts with `#` is unknown or malformed.",
    "check the word after `#`, and what follows it",
)
BAD_MACRO_USE = Code(
    "bad-macro-use",
    "preprocessor",
    "A macro is given the wrong number of arguments, or its `##` does not make a token.",
    "compare it with the macro's definition",
)
MACRO_REDEFINED = Code(
    "macro-redefined",
    "preprocessor",
    "A macro is defined again with a different body.",
    "use `#undef` first, or remove one definition",
)
ERROR_DIRECTIVE = Code(
    "error-directive",
    "preprocessor",
    "The source reached an `#error`.",
    "look at the conditions that lead to this line",
)
WARNING_DIRECTIVE = Code("warning-directive", "preprocessor", "The source reached a `#warning`.")
INCLUDE_NOT_FOUND = Code(
    "include-not-found",
    "preprocessor",
    "An included file cannot be found or read.",
    "check its name and its folder",
)
UNSUPPORTED_LIBRARY = Code(
    "unsupported-library",
    "preprocessor",
    "The header belongs to a library that bgc does not have.",
    "write this part in plain CUDA",
)

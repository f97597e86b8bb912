"""Semantic analysis: names, types, overloads and templates, emitting IR as it goes.

C++'s rules are mutually recursive, so these modules import one another whole and use each other's
functions only when called. A template is analysed once for each set of arguments, so no type is
ever dependent.
"""

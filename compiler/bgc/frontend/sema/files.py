"""Several source files in one program.

Each file has a global scope of its own, which starts with the names of the files before it. That
links functions, variables and classes by name. A repeated declaration, as from a header, is passed
over, and one that clashes with an earlier file's hides it.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import takewhile

from bgc.frontend.sema.entities import Namespace, Scope
from bgc.frontend.syntax import tree

_Text = tuple[str, ...]


@dataclass
class Files:
    """What the earlier files have declared. `declared_here` is all that this one does or will."""

    declared_here: set[str] = field(default_factory=set)
    _names: set[str] = field(default_factory=set)
    _texts: dict[_Text, tuple[str, ...]] = field(default_factory=dict)
    _current: list[tuple[Scope, tree.DeferredDeclaration]] = field(default_factory=list)
    _statics: set[str] = field(default_factory=set)

    def next_scope(self, last: Scope) -> Scope:
        names = {name: each for name, each in last.names.items() if name not in self._statics}
        scope = Scope(last.parent, "", names=names, tags=dict(last.tags))
        for entity in names.values():
            if isinstance(entity, Namespace) and entity.scope.parent is last:
                entity.scope.parent = scope
        self._names = set(names) - {"main"}
        self._texts |= {_text(*each): each[1].declares or () for each in self._current}
        self._current, self._statics = [], set()
        return scope

    def is_new(self, scope: Scope, deferred: tree.DeferredDeclaration) -> bool:
        words = deferred.words
        if "namespace" in words[:2]:
            return True
        if scope.prefix == "" and "static" in takewhile(lambda word: word not in "({=", words):
            self._statics.update(deferred.declares or ())
            self.hide(scope, deferred)
            return True
        self._current.append((scope, deferred))
        return not self._texts or _text(scope, deferred) not in self._texts

    def hide(self, scope: Scope, deferred: tree.DeferredDeclaration) -> bool:
        """Forgets what earlier files meant by this declaration's names, if they meant anything."""
        hidden = self._names.intersection(deferred.declares or ()) if scope.prefix == "" else set()
        for name in hidden:
            scope.names.pop(name, None)
            scope.tags.pop(name, None)
        if hidden:
            self._names -= hidden
            self._texts = {t: names for t, names in self._texts.items() if hidden.isdisjoint(names)}
        return bool(hidden)


def _text(scope: Scope, deferred: tree.DeferredDeclaration) -> _Text:
    return (scope.prefix or "", *deferred.words)

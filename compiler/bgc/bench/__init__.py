"""Measures bgc beside its peers, for `bgc bench`. `docs/performance.md` gives the method."""

"""Measures bgc beside its peers. `bgc bench` is the way in, and `docs/performance.md` the method."""

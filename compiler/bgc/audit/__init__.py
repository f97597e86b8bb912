"""`bgc audit`: how far each kernel under a path gets. `docs/audit.md` gives the method."""

"""The validator of the host's launches, and execution plans as plain data."""

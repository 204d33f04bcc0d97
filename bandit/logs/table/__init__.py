"""A log's rows, read once into compact columns."""

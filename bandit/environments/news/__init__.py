"""The simulator of a news site."""

"""Whether a log can be trusted."""

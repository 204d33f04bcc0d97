"""Making a scenario from data: a click log, a labelled table, or counts from headline tests."""

"""The parts of forms: scenarios, line-ups and logs."""

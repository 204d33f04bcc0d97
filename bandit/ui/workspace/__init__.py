"""The run or study that a tab has open, and starting another."""

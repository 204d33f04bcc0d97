"""Which articles were on offer at each event."""

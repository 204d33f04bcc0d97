"""Studies: many runs of several policies, summed up with honest intervals."""

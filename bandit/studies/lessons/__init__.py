"""The experiments behind the Learn page, run on the same engine as everything else."""

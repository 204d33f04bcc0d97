"""What every page uses: the look, errors, charts, downloads and background jobs."""

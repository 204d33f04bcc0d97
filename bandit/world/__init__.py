"""The simulated news site: its readers, its stories, and who would click what."""

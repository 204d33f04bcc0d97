"""The models: what each policy estimates, one to a file."""

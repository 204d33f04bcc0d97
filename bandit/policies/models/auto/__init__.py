"""`auto`: one hybrid regression, which the clicks reshape."""

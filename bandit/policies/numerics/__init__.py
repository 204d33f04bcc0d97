"""Linear algebra, solvers and buffers that the models share."""

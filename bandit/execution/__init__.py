"""Running a study's tasks on threads or a cluster, and resuming them."""

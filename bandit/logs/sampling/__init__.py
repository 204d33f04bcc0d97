"""What a row stands for: whose visit it was, and how many visits."""

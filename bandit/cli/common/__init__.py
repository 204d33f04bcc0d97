"""What several commands share: options, output, and checks before writing a file."""

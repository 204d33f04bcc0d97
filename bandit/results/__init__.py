"""What studies find, as data. A result is also its JSON, and what the database keeps."""

"""From columns to the features that policies see."""

"""References for laws/conversion."""

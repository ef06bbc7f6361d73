"""References for laws/quaternion."""

"""References for laws/kinematics."""

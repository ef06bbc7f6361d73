"""References for the spline laws. Keys are unit quaternions, and rates are in the body's frame."""

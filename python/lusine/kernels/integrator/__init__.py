"""References for laws/integrator."""

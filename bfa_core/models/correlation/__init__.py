"""The correlation model, and the densities that its engines score."""

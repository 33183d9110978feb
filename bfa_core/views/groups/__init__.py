"""The views that compare groups, or one sample with a value."""

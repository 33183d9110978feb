"""The public analyses: each joins a model to an engine and returns an immutable result."""

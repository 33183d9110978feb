"""How draws are obtained."""

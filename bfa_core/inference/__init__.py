"""How draws are obtained. Nothing here knows about columns or units."""

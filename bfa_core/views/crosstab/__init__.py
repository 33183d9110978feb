"""One category against another."""

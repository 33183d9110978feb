"""PyMC's NUTS, in a process of its own."""

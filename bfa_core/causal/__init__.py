"""Causal graphs: dagitty's text, separation and adjustment."""

from bfa_core.causal.dag import Dag
from bfa_core.causal.limits import MAX_ADJUSTMENT_SETS, MAX_INDEPENDENCIES, MAX_NODES, Listing
from bfa_core.causal.roles import Edge, Role
from bfa_core.causal.separation import Independency
from bfa_core.causal.verdict import Verdict

__all__ = [
    "MAX_ADJUSTMENT_SETS",
    "MAX_INDEPENDENCIES",
    "MAX_NODES",
    "Dag",
    "Edge",
    "Independency",
    "Listing",
    "Role",
    "Verdict",
]

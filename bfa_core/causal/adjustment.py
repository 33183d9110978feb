"""Which sets identify an effect.

The total effect follows the adjustment criterion (Shpitser et al. 2010, in the constructive form of
van der Zander et al. 2014), and the direct effect Pearl's single-door criterion. Both say: avoid some
forbidden nodes, and separate exposure from outcome once the effect itself is taken out of the graph.
"""

from dataclasses import replace
from itertools import islice

from bfa_core.causal.graph import Graph, Names
from bfa_core.causal.limits import Listing, require_limit
from bfa_core.causal.separation import Separation
from bfa_core.errors import require_one_of


class Criterion:
    def __init__(self, dag: Graph, x: str, y: str, effect: str) -> None:
        require_one_of("effect", effect, ("total", "direct"))
        self.dag, self.x, self.y, self.effect = dag, x, y, effect
        carriers: set[str] = set()
        if y in dag.descendants(x):
            carriers = {y, *dag.mediators(x, y)} if effect == "total" else {y}
        self.forbidden = carriers.union(*map(dag.descendants, carriers))
        kept = tuple((a, b) for a, b in dag.arrows if not (a == x and b in carriers))
        self.without_effect = replace(dag, arrows=kept)
        self.separation = Separation(self.without_effect)

    def holds(self, given: Names) -> bool:
        return (
            self.forbidden.isdisjoint(given)
            and self.dag.latent.isdisjoint(given)
            and self.separation.separated(self.x, self.y, given)
        )

    def minimal_sets(self, limit: int) -> Listing[Names]:
        require_limit(limit)
        found = set(islice(self.separation.separators(self.x, self.y, self.forbidden), limit + 1))
        shortened = len(found) > limit
        if shortened:
            # The first set is the one that people use, so it is the smallest of all, listed or not.
            found.add(self.separation.smallest_separator(self.x, self.y, self.forbidden))
        return Listing(sorted(found, key=lambda names: (len(names), names))[:limit], shortened)

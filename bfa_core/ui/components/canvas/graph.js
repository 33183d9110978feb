// The diagram as data. An edge is [from, to, role], and an edit is as in work/drawing.py.
const EDGE_KINDS = ["arrows", "confounded"];

// Variables are known by their columns' own names. This is what is shown for them.
let displayNames = new Map();
const called = (name) => displayNames.get(name) ?? name;
const inMenu = (name) => (displayNames.has(name) ? `${called(name)} [${name}]` : name);

const sameEnds = (edge, other) => edge[0] === other[0] && edge[1] === other[1];

// What the server will make of an edit, so that it shows at once. New variables wait for their places.
function withEdit(graph, { add = {}, remove = {}, latent = {}, places = {}, exposure, outcome }) {
  const own = (table, name, otherwise) => (Object.hasOwn(table, name) ? table[name] : otherwise);
  const nodes = graph.nodes
    .filter(({ name }) => !remove.nodes?.includes(name))
    .map((node) => ({ ...node, place: own(places, node.name, node.place), latent: own(latent, node.name, node.latent) }));
  const next = { ...graph, nodes };
  const isDrawn = (name) => nodes.some((node) => node.name === name);
  for (const kind of EDGE_KINDS) {
    const kept = graph[kind].filter((edge) => !remove[kind]?.some((gone) => sameEnds(edge, gone)));
    const added = (add[kind] ?? []).filter((edge) => !kept.some((old) => sameEnds(edge, old)));
    next[kind] = [...kept, ...added].filter(([from, to]) => isDrawn(from) && isDrawn(to));
  }
  if (exposure) Object.assign(next, { exposure, outcome: graph.outcome === exposure ? graph.exposure : graph.outcome });
  if (outcome) Object.assign(next, { outcome, exposure: graph.exposure === outcome ? graph.outcome : graph.exposure });
  return next;
}

// The shortest chain of arrows from one variable to another, or undefined.
function chain(arrows, start, end) {
  const routes = new Map([[start, [start]]]);
  for (const [here, route] of routes) {
    for (const [from, to] of arrows) if (from === here && !routes.has(to)) routes.set(to, [...route, to]);
  }
  return routes.get(end);
}

// Why an edit cannot be made, or undefined.
function cycleMadeBy(graph, edit) {
  const { arrows } = withEdit(graph, edit);
  for (const [from, to] of edit.add?.arrows ?? []) {
    const back = chain(arrows, to, from);
    if (back) return `That would make a cycle: ${[from, ...back].map(called).join(" → ")}. A variable cannot cause itself.`;
  }
}

// Draws the diagram: variables are buttons, above an SVG of the edges. Names are only ever set as text.
const BENDS = [0, 22, -22, 44, -44, 70, -70];
const STEPS = 40;
const LABEL_SPOTS = [0.45, 0.3, 0.6, 0.2, 0.7];
const MOST_EDGES_LABELLED = 14;

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function shape(tag, className, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  made.setAttribute("class", className);
  made.append(...children);
  return made;
}

const within = (value, low, high) => Math.max(low, Math.min(value, high));
const covers = (box, [x, y], margin) => Math.abs(x - box.x) < box.width / 2 + margin && Math.abs(y - box.y) < box.height / 2 + margin;
const pathOf = (points) => `M${points.map(([x, y]) => `${x.toFixed(1)},${y.toFixed(1)}`).join("L")}`;

// The points of a curve between two boxes, from the edge of one to the edge of the other.
function curve(from, to, bend) {
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  const length = Math.hypot(dx, dy) || 1;
  const at = (t) => {
    const aside = (4 * t * (1 - t) * bend) / length;
    return [from.x + t * dx + aside * dy, from.y + t * dy - aside * dx];
  };
  const leaving = (box, inside, outside) => {
    for (let round = 0; round < 10; round++) {
      const middle = (inside + outside) / 2;
      if (covers(box, at(middle), 3)) inside = middle;
      else outside = middle;
    }
    return outside;
  };
  const [start, end] = [leaving(from, 0, 1), leaving(to, 1, 0)];
  return Array.from({ length: STEPS + 1 }, (_, step) => at(start + ((end - start) * step) / STEPS));
}

function arrowhead([x, y], [fromX, fromY]) {
  const angle = Math.atan2(y - fromY, x - fromX);
  const corner = (turn) => [x - 11 * Math.cos(angle + turn), y - 11 * Math.sin(angle + turn)];
  return `${pathOf([[x, y], corner(0.38), corner(-0.38)])}Z`;
}

class Board {
  nodes = new Map();
  edges = new Map();
  boxes = new Map();
  pending = this.newEdge();
  svg = shape("svg", "edges");
  element = element("div", { className: "board", role: "group", ariaLabel: "Diagram: your DAG", tabIndex: -1 });

  constructor() {
    this.element.append(this.svg);
  }

  newEdge() {
    return shape("g", "edge", shape("path", "reach"), shape("path", "line"), shape("path", "head"), shape("text", ""));
  }

  // Elements are kept from one drawing to the next, and so are the focus and a drag.
  keep(elements, keys, make) {
    for (const [key, one] of elements) {
      if (keys.includes(key)) continue;
      if (one === document.activeElement) this.element.focus({ preventScroll: true });
      one.remove();
      elements.delete(key);
    }
    for (const key of keys) if (!elements.has(key)) elements.set(key, make(key));
  }

  draw(graph, { selected, link, slopes }) {
    this.drawNodes(graph, selected, link);
    this.drawEdges(graph, selected, slopes);
    const [from, to] = [link?.from, link?.to].map((name) => this.boxes.get(name));
    if (!from || !to || from === to) return this.pending.remove();
    this.pending.setAttribute("class", `edge pending ${link.refused ? "refused" : ""}`);
    this.trace(this.svg.appendChild(this.pending), curve(from, to, 0), link.kind === "confounded");
  }

  drawNodes(graph, selected, link) {
    this.keep(this.nodes, graph.nodes.map(({ name }) => name), (name) => {
      const node = element("button", { piece: { name } }, element("span"), element("small"));
      return this.element.insertBefore(node, this.svg);
    });
    for (const { name, latent, held } of graph.nodes) {
      const marks = { cause: name === graph.exposure, outcome: name === graph.outcome, unobserved: latent, held };
      const [mark = ""] = Object.keys(marks).filter((one) => marks[one]);
      const node = this.nodes.get(name);
      node.className = `node ${mark} ${name === link?.to || name === link?.from ? "linking" : ""}`;
      node.title = inMenu(name);
      if (node.firstChild.textContent !== called(name)) node.firstChild.textContent = called(name);
      node.lastChild.textContent = mark;
      node.ariaLabel = mark ? `${called(name)}, ${mark}` : called(name);
      node.ariaPressed = String(name === selected?.name);
    }
    const { clientWidth, clientHeight } = this.element;
    this.boxes = new Map(
      graph.nodes.map(({ name, place }) => {
        const { offsetWidth: width, offsetHeight: height } = this.nodes.get(name);
        const x = within(place[0] * clientWidth, width / 2 + 3, clientWidth - width / 2 - 3);
        const y = within(place[1] * clientHeight, height / 2 + 3, clientHeight - height / 2 - 3);
        return [name, { x, y, width, height }];
      }),
    );
    for (const [name, { x, y, width, height }] of this.boxes) {
      this.nodes.get(name).style.translate = `${Math.round(x - width / 2)}px ${Math.round(y - height / 2)}px`;
    }
  }

  drawEdges(graph, selected, slopes) {
    const edges = new Map(
      EDGE_KINDS.flatMap((kind) => graph[kind].map(([from, to, role]) => [JSON.stringify([kind, from, to]), role])),
    );
    this.keep(this.edges, [...edges.keys()], (key) => {
      const [kind, ...ends] = JSON.parse(key);
      const edge = Object.assign(this.newEdge(), { piece: { kind, ends, key }, role: "button", tabIndex: 0 });
      return this.svg.appendChild(edge);
    });
    const labelled = [];
    const isFree = (point) => !labelled.some(([x, y]) => covers({ x, y, width: 80, height: 32 }, point, 0));
    const routes = new Map([...edges.keys()].map((key) => {
      const { kind, ends } = this.edges.get(key).piece;
      return [key, this.route(ends, kind === "confounded" ? BENDS.slice(3) : BENDS)];
    }));
    // On a crossing, a label could belong to either arrow.
    const isOnAnother = ([x, y], own) => [...routes.values()].some((points) => points !== own && points.some((point) => covers({ x, y, width: 40, height: 22 }, point, 0)));
    for (const [key, role] of edges) {
      const edge = this.edges.get(key);
      const { kind, ends } = edge.piece;
      const isNear = key === selected?.key || ends.includes(selected?.name);
      const points = routes.get(key);
      edge.setAttribute("class", `edge ${role ?? ""} ${selected && !isNear ? "faint" : ""}`);
      edge.ariaLabel = `${ends.map(called).join(kind === "arrows" ? " → " : " ↔ ")}${role ? `, on a ${role} path` : ""}`;
      edge.ariaPressed = String(key === selected?.key);
      this.trace(edge, points, kind === "confounded");
      const isLabelled = kind === "arrows" && (edges.size <= MOST_EDGES_LABELLED || isNear || role === "causal");
      const spots = LABEL_SPOTS.map((along) => points[Math.round(along * STEPS)]);
      const [label, free] = [edge.lastChild, spots.filter(isFree)];
      const spot = (isLabelled && free.find((one) => !isOnAnother(one, points))) || (free[0] ?? spots[0]);
      label.textContent = (isLabelled && slopes.find((one) => sameEnds(one, ends))?.[2]) || "";
      label.setAttribute("transform", `translate(${spot})`);
      if (label.textContent) labelled.push(spot);
    }
  }

  // The straightest curve that passes behind no other variable. In a crowd, bending would not help.
  route(ends, bends) {
    const [from, to] = ends.map((name) => this.boxes.get(name));
    const others = [...this.boxes.values()].filter((box) => box !== from && box !== to);
    const { clientWidth: width, clientHeight: height } = this.element;
    const board = { x: width / 2, y: height / 2, width, height };
    for (const bend of this.edges.size > 120 ? [] : bends) {
      const points = curve(from, to, bend);
      if (points.every((point) => covers(board, point, 0) && !others.some((box) => covers(box, point, 4)))) return points;
    }
    return curve(from, to, bends[0]);
  }

  trace(edge, points, twoHeaded) {
    const [reach, line, head] = edge.children;
    reach.setAttribute("d", pathOf(points));
    line.setAttribute("d", pathOf(points.slice(twoHeaded ? 1 : 0, -1)));
    head.setAttribute("d", arrowhead(points.at(-1), points.at(-3)) + (twoHeaded ? arrowhead(points[0], points[2]) : ""));
  }

  pointOf({ clientX, clientY }) {
    const { left, top } = this.element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  placeOf([x, y]) {
    const { clientWidth, clientHeight } = this.element;
    return [x / clientWidth, y / clientHeight].map((share) => Number(within(share, 0, 1).toFixed(3)));
  }

  nodeAt(point, except) {
    return [...this.boxes].find(([name, box]) => name !== except && covers(box, point, 4))?.[0];
  }
}

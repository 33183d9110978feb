// Draws a figure for paper, at a width and a size of type, and checks that its text is all there.
const POINTS_IN_MM = 72 / 25.4;
const SMALLEST_POINTS = 7;
const EDGE = 3;
const MOST_PASSES = 6;

const parsedSvg = (text) => new DOMParser().parseFromString(text, "image/svg+xml").documentElement;

function textBoxes(holder) {
  const origin = holder.getBoundingClientRect();
  return [...holder.querySelectorAll(".main-svg text")]
    .filter((text) => text.textContent.trim() && getComputedStyle(text).display !== "none")
    .map((text) => [text, text.getBoundingClientRect()])
    .filter(([, box]) => box.width)
    .map(([text, box]) => ({ text, left: box.left - origin.left, right: box.right - origin.left, top: box.top - origin.top, bottom: box.bottom - origin.top }));
}

function overhang(boxes, { width, height }) {
  const most = (beyond) => Math.max(0, ...boxes.map(beyond));
  return { l: most((box) => -box.left), r: most((box) => box.right - width), t: most((box) => -box.top), b: most((box) => box.bottom - height) };
}

function anyOverlap(boxes) {
  const level = boxes.filter(({ text }) => !/rotate\((?!0|-?90)/.test(text.getAttribute("transform") ?? ""));
  const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
  return level.some((a, place) => level.slice(place + 1).some((b) => meet(a, b)));
}

async function printedChart(figure, { millimetres, points }) {
  const width = Math.floor((millimetres * POINTS_IN_MM * PRINT_PIXELS) / points) - 2 * EDGE;
  const holder = document.body.appendChild(Object.assign(document.createElement("div"), { style: "position:fixed;top:0;left:-20000px" }));
  const margin = { l: 2, r: 6, t: 6, b: 2 };
  inPrintStyle(figure);
  let drawn, remarks, boxes;
  try {
    // Wrapping changes the margins, and they the room for wrapping. A few passes settle both.
    for (let pass = 0, before = ""; pass < MOST_PASSES; pass++) {
      const { data, layout } = fitted(figure, width, drawn, (remarks = new Set()));
      layout.margin = { ...margin };
      if (before === (before = JSON.stringify(layout)) && pass > 2) break;
      await Plotly.newPlot(holder, data, layout, { staticPlot: true });
      [drawn, boxes] = [holder._fullLayout, textBoxes(holder)];
      for (const [side, beyond] of Object.entries(overhang(boxes, drawn))) if (beyond > 0.5 && pass > 1) margin[side] = Math.ceil(drawn._size[side] + beyond + 1);
    }
    if (anyOverlap(boxes)) remarks.add("Some labels touch. A greater width or smaller type would part them.");
    // Whatever still hangs over is taken in, so nothing is ever cut off.
    const { l, r, t, b } = overhang(boxes, drawn);
    const box = [-l - EDGE, -t - EDGE, width + l + r + 2 * EDGE, drawn.height + t + b + 2 * EDGE];
    return onPaper(parsedSvg(Plotly.Snapshot.toSVG(holder, "svg")), box, millimetres, PRINT_PIXELS, remarks);
  } finally {
    Plotly.purge(holder);
    holder.remove();
  }
}

// `drawings` are of one diagram, ever more tightly packed.
function printedDiagram({ drawings, type }, { millimetres, points }) {
  const room = (millimetres * POINTS_IN_MM * type) / points;
  const all = drawings.map(parsedSvg).map((svg) => ({ svg, size: svg.getAttribute("viewBox").split(" ").slice(2).map(Number) }));
  const { svg, size } = all.find((one) => one.size[0] <= (room * points) / SMALLEST_POINTS) ?? all.reduce((a, b) => (b.size[0] < 0.97 * a.size[0] ? b : a));
  // An arrow's label goes on top of everything, with a white edge that keeps lines from crossing it out.
  for (const label of svg.querySelectorAll(".edge text")) {
    const edge = label.cloneNode(true);
    for (const [name, value] of Object.entries({ stroke: "white", "stroke-width": 3.5, "stroke-linejoin": "round" })) edge.setAttribute(name, value);
    label.setAttribute("fill", "#333");
    label.closest(".graph").append(edge, label);
  }
  const width = Math.max(room, size[0]);
  return onPaper(svg, [(size[0] - width) / 2, 0, width, size[1]], millimetres, type, new Set());
}

function onPaper(svg, box, millimetres, type, remarks) {
  const [x, y, width, height] = box;
  const size = [millimetres, (millimetres * height) / width];
  const paper = document.createElementNS(svg.namespaceURI, "rect");
  for (const [name, value] of Object.entries({ x, y, width, height, fill: "white" })) paper.setAttribute(name, value);
  svg.prepend(paper);
  svg.setAttribute("viewBox", box.join(" "));
  svg.setAttribute("width", `${size[0]}mm`);
  svg.setAttribute("height", `${size[1].toFixed(2)}mm`);
  const points = (type * millimetres * POINTS_IN_MM) / width;
  if (points < SMALLEST_POINTS - 0.1) remarks.add(`To fit this width the type is only ${points.toFixed(1)} pt. Choose a greater width.`);
  return { svg, size, remarks: [...remarks] };
}

// Restyles a Plotly figure for paper, and makes room for its labels at a given width.
const LONGEST_UPRIGHT = 150;
const PANEL_GAP = 72;
const FIRST_MARGINS = 900; // more than any labels need

const axesOf = (layout) => Object.entries(layout).filter(([name]) => /^[xy]axis\d*$/.test(name));
const isNamed = (axis) => axis?.ticktext?.length && axis.showticklabels !== false && axis.tickvals?.every((value, place) => value === place);

// One font and one size: the page's own font would not travel with the file.
function inPrintType(value) {
  for (const [key, part] of Object.entries(value)) {
    if (!part || typeof part !== "object" || (Array.isArray(part) && typeof part[0] !== "object")) continue;
    if (key === "title") part.font ??= {};
    if (/font$/.test(key)) Object.assign(part, { family: PRINT_FONT, size: PRINT_PIXELS });
    else inPrintType(part);
  }
}

function inPrintStyle(figure) {
  const { data, layout } = figure;
  inPrintType(figure);
  Object.assign(layout, { paper_bgcolor: "white", plot_bgcolor: "white", uniformtext: { minsize: PRINT_PIXELS, mode: "hide" } });
  layout.font.color = "black";
  // The legend goes above the plot, with all the height that it needs.
  Object.assign((layout.legend ??= {}), { orientation: "h", x: 0, xanchor: "left", yanchor: "bottom", maxheight: 1e5, bgcolor: "rgba(0,0,0,0)" });
  for (const trace of data) if (trace.type === "bar") trace.textangle = 0;
  for (const [, axis] of axesOf(layout)) {
    const ticks = axis.showticklabels === false ? "" : "outside";
    Object.assign(axis, { automargin: true, ticklabeloverflow: "allow", showline: true, linecolor: "#444", ticks, ticklen: 3, tickcolor: "#444" });
  }
}

// What an axis needs for its rows' names not to touch, and for its title to take two lines at most.
function neededHeight(axis) {
  if (!isNamed(axis)) return Math.min(0.6 * widthOf(axis?.title?.text ?? ""), 300);
  const lines = axis.ticktext.map((text) => linesIn(text).length);
  const row = Math.max(...lines.map((count, place) => (count + (lines[place + 1] ?? count)) / 2)) * LINE_HEIGHT + 3;
  return row * (axis.range ? Math.abs(axis.range[1] - axis.range[0]) : lines.length);
}

const shareOf = (axis) => (axis.domain ? axis.domain[1] - axis.domain[0] : 1);

// Of the area inside the axes. Two panels, one above the other, also get their places in it.
function settleHeight(layout, across) {
  const usual = layout.height - 80;
  const { xaxis, yaxis, yaxis2 } = layout;
  if (yaxis2?.anchor === "x2" && yaxis2.domain) {
    const [above, below] = [yaxis, yaxis2].map((axis) => Math.max(usual * shareOf(axis), neededHeight(axis)));
    const total = above + below + 42 + LINE_HEIGHT * linesIn(wrapped(xaxis.title?.text ?? "", across)).length;
    [yaxis.domain, yaxis2.domain] = [[1 - above / total, 1], [0, below / total]];
    return total;
  }
  if (layout.grid?.rows > 1 || (yaxis2?.title?.text && yaxis2.domain)) return usual;
  return Math.max(neededHeight(yaxis), isNamed(yaxis) ? usual : Math.min(Math.max(0.7 * across, 210), 1.4 * usual));
}

function fitNamedTicks(axis, length) {
  const slot = length / axis.ticktext.length - 8;
  const words = axis.ticktext.flatMap((text) => String(text).split(/[ _/]|<br>/));
  const level = axis.ticktext.map((text) => wrapped(text, slot));
  if (words.every((word) => widthOf(word) <= slot) && level.every((text) => linesIn(text).length <= 6)) return Object.assign(axis, { ticktext: level, tickangle: 0 });
  const lines = Math.max(1, Math.floor((slot + 6) / LINE_HEIGHT));
  const upright = (text, room) => (linesIn(wrapped(text, room)).length <= lines ? wrapped(text, room) : upright(text, room * 1.2));
  Object.assign(axis, { ticktext: axis.ticktext.map((text) => upright(text, LONGEST_UPRIGHT)), tickangle: -90 });
}

// Numbers in the cells of a grid keep to their first line if need be, or else leave the colours to speak.
function fitCells({ data, layout }, length, remarks) {
  const written = data.some((trace) => trace.type === "heatmap") && data.find((trace) => trace.mode === "text");
  const fits = () => written.text.every((text) => widthOf(text) <= length / layout.xaxis.ticktext.length - 3);
  if (!written || fits()) return;
  written.text = written.text.map((text) => linesIn(text)[0]);
  if (written.meta && !("xaxis" in (layout.meta?.usualTitles ?? {}))) layout.xaxis.title.text = written.meta;
  if (!fits()) written.text = [];
  remarks.add(`At this width the cells have room for ${written.text.length ? "one number" : "no numbers"}.`);
}

// `drawn` is the layout of the last pass, which says how much room the labels leave.
function fitted(figure, width, drawn, remarks) {
  const { data, layout } = (figure = structuredClone(figure));
  const across = Math.max(drawn?._size.w ?? 0.7 * width, 0.3 * width);
  if (layout.yaxis2?.anchor === "x2" && layout.xaxis2?.domain) {
    // The second panel's own axis stands between the two.
    const half = Math.min(PANEL_GAP / across, 0.4) / 2;
    [layout.xaxis.domain, layout.xaxis2.domain] = [[0, 0.5 - half], [0.5 + half, 1]];
  }
  const room = (layout.xaxis2?.title && layout.xaxis2.domain ? 0.28 : 0.38) * width;
  for (const [name, axis] of axesOf(layout)) if (name[0] === "y" && axis.ticktext) axis.ticktext = axis.ticktext.map((text) => wrapped(text, room));
  const down = settleHeight(layout, across);
  layout.legend.y = 1 + 3 / down;
  const lengthOf = (name) => {
    const [start, end] = layout[name]?.domain ?? drawn?.[name]?.domain ?? [0, 1];
    return (end - start) * (name[0] === "x" ? across : down);
  };
  fitCells(figure, lengthOf("xaxis"), remarks);
  for (const [name, axis] of axesOf(layout)) {
    if (axis.title?.text) axis.title.text = wrapped(axis.title.text, Math.max(lengthOf(name), 70));
    if (name[0] === "x" && isNamed(axis)) fitNamedTicks(axis, lengthOf(name));
    else if (name[0] === "x") axis.nticks ??= Math.max(3, Math.min(9, Math.round(lengthOf(name) / 38)));
  }
  for (const trace of data) if (trace.name) trace.name = wrapped(trace.name, across - 50);
  if (layout.legend.title?.text) Object.assign(layout.legend.title, { text: wrapped(layout.legend.title.text, across), side: "top" });
  if (layout.title?.text) layout.title.text = wrapped(layout.title.text, width - 30);
  for (const note of layout.annotations ?? []) {
    const axis = note.xref?.match(/^x(\d*) domain$/);
    note.text = wrapped(note.text, axis ? lengthOf(`xaxis${axis[1]}`) : across);
  }
  return { data, layout: { ...layout, width, height: Math.round(down + (drawn ? drawn.height - drawn._size.h : FIRST_MARGINS)) } };
}

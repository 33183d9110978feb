// A step of a slider mostly just moves a few traces. Plotly can do that in a quarter of the time, if the axes stay.
const MOVABLE = ["x", "y", "error_x", "error_y", "text", "customdata"];
// Less than the margin that Plotly leaves around the data.
const MAX_DRIFT = 0.04;

const frameOf = ({ data, layout }) =>
  JSON.stringify([layout, data.map((trace) => Object.entries(trace).map(([key, value]) => (MOVABLE.includes(key) ? key : value)))]);

// The lowest and highest value on each axis that takes its range from the data.
function extents({ data, layout }) {
  const found = {};
  for (const trace of data) {
    for (const side of ["x", "y"]) {
      const name = (trace[`${side}axis`] ?? side).replace(side, `${side}axis`);
      if (layout[name]?.range) continue;
      const [extent, bars] = [(found[name] ??= [Infinity, -Infinity]), trace[`error_${side}`]];
      const scaled = layout[name]?.type === "log" ? Math.log : Number;
      trace[side]?.forEach((value, i) => {
        if (value === null) return;
        extent[0] = Math.min(extent[0], scaled(value - ((bars?.arrayminus ?? bars?.array)?.[i] ?? 0)));
        extent[1] = Math.max(extent[1], scaled(value + (bars?.array?.[i] ?? 0)));
      });
    }
  }
  return found;
}

function outline(figure) {
  return { frame: frameOf(figure), extents: extents(figure), traces: figure.data.map((trace) => JSON.stringify(trace)) };
}

// The places of the traces that have moved, or null if the figure has to be drawn anew.
function movedTraces(drawn, next, { data }) {
  if (drawn?.frame !== next.frame) return null;
  const fits = Object.entries(drawn.extents).every(([name, [low, high]]) =>
    [low, high].every((end, i) => Math.abs(next.extents[name][i] - end) <= MAX_DRIFT * (high - low)),
  );
  const moved = [...data.keys()].filter((i) => drawn.traces[i] !== next.traces[i]);
  return fits && moved.every((i) => data[i].type === "scatter") ? moved : null;
}

function showFigure(plot, figure) {
  const next = outline(figure);
  const traces = movedTraces(plot.drawn, next, figure);
  plot.drawn = traces ? { ...plot.drawn, traces: next.traces } : next;
  if (!traces) return Plotly.react(plot, figure.data, figure.layout, plot.options);
  if (!traces.length) return;
  const atOnce = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
  return Plotly.animate(plot, { data: traces.map((i) => figure.data[i]), traces }, atOnce).catch(() => {});
}

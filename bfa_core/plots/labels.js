// Fit a figure's labels to its width: shortened on a screen or, when `complete`, wrapped and whole.
function fitLabels(figure, width, complete) {
  const LETTER_WIDTH = 7;
  const { data, layout } = figure;
  const fit = (text, pixels, upright = false) => {
    // An escaped character such as &lt; is one letter.
    const letters = String(text).match(/&[#\w]+;|./gsu) ?? [];
    const room = Math.max(8, Math.floor(pixels / LETTER_WIDTH));
    if (letters.length <= room) return text;
    const sides = String(text).split(" − ");
    if (!complete && sides.length === 2) return sides.map((side) => fit(side, upright ? pixels : pixels / 2 - 10)).join(upright ? "<br>− " : " − ");
    // Long names often differ only at the end.
    if (!complete) return [...letters.slice(0, Math.floor(room * 0.6)), "…", ...letters.slice(-Math.floor(room * 0.35))].join("");
    const lines = [];
    while (letters.length > room) {
      const space = letters.lastIndexOf(" ", room);
      lines.push(letters.splice(0, space > room / 2 ? space + 1 : room).join(""));
    }
    return [...lines, letters.join("")].join("<br>");
  };

  for (const [name, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(name)) continue;
    const upright = name[0] === "y";
    if (complete && name === "yaxis" && axis.visible === false) {
      Object.assign(axis, { visible: true, showticklabels: false, showgrid: false, zeroline: false, automargin: true, title: { text: "Density" } });
    }
    const [start, end] = axis.domain ?? [0, 1];
    if (axis.title?.text) axis.title.text = fit(axis.title.text, ((upright ? layout.height : width) - 70) * (end - start));
    if (axis.ticktext) axis.ticktext = axis.ticktext.map((text) => fit(text, upright ? Math.min(240, width * 0.42) : 110, upright && layout.height / axis.ticktext.length > 34));
  }
  // Starting with enough room for the labels saves the browser a second layout pass.
  const longest = Math.max(0, ...(layout.yaxis?.ticktext ?? []).flatMap((text) => String(text).split("<br>").map((line) => line.length)));
  if (layout.yaxis?.title) layout.margin.l = Math.max(64, 16 + 6.5 * Math.min(longest, 34));
  for (const trace of data) if (trace.name) trace.name = fit(trace.name, complete ? width - 140 : Math.min(300, width - 140));
  if (layout.height > 900 && !complete) {
    // A long list scrolls, so its scale goes where reading starts.
    layout.xaxis.side = "top";
    Object.assign(layout.legend, { yref: "container", yanchor: "top" });
    layout.margin.t = 90;
  }
  layout.width = width;
  return figure;
}

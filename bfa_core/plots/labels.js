const DENSITY = "Density";

// A page leaves a density's axis out, but on paper every axis has a title.
function showDensityAxis({ yaxis }) {
  if (yaxis?.visible !== false) return;
  Object.assign(yaxis, { visible: true, showticklabels: false, showgrid: false, zeroline: false, automargin: true, title: yaxis.title ?? { text: DENSITY, standoff: 8 } });
}

// Fit a figure's labels to its width: shortened on a screen or, when `complete`, wrapped and whole.
function fitLabels(figure, width, complete) {
  const LETTER_WIDTH = 7;
  const { data, layout } = figure;
  const named = [...Object.values(layout).flatMap((axis) => axis?.ticktext ?? []), ...data.map((trace) => trace.name ?? "")];
  const alike = sharedStarts(named.flatMap((text) => String(text).split(" − ")));
  const fit = (text, pixels, upright = false) => {
    const letters = lettersOf(text);
    const room = Math.max(8, Math.floor(pixels / LETTER_WIDTH));
    if (letters.length <= room) return text;
    const sides = String(text).split(" − ");
    if (!complete && sides.length === 2) return sides.map((side) => fit(side, upright ? pixels : pixels / 2 - 10)).join(upright ? "<br>− " : " − ");
    const [lines, all] = [[], letters.length];
    const mostLines = complete ? Infinity : upright ? 2 : 1;
    while (letters.length > room && lines.length + 1 < mostLines) {
      const space = letters.lastIndexOf(" ", room);
      lines.push(letters.splice(0, space > room / 2 ? space + 1 : room).join(""));
    }
    const last = letters.length > room ? shortened(letters, room, (alike.get(text) ?? 0) - (all - letters.length)) : letters;
    return [...lines, last.join("")].join("<br>");
  };

  if (complete) showDensityAxis(layout);
  // Labels of rows push the axis below them, and its title, to the right.
  const labelRoom = Math.min(240, width * 0.42, LETTER_WIDTH * Math.max(0, ...(layout.yaxis?.ticktext ?? []).map((text) => String(text).length)));
  for (const [name, axis] of Object.entries(layout)) {
    if (!/^[xy]axis/.test(name)) continue;
    const upright = name[0] === "y";
    const [start, end] = axis.domain ?? [0, 1];
    if (axis.title?.text) axis.title.text = fit(axis.title.text, (upright ? layout.height - 70 : width - Math.max(70, labelRoom)) * (end - start));
    if (axis.ticktext) axis.ticktext = axis.ticktext.map((text) => fit(text, upright ? Math.min(240, width * 0.42) : 110, upright && layout.height / axis.ticktext.length > 34));
  }
  // Starting with enough room for the labels saves the browser a second layout pass.
  const longest = Math.max(0, ...(layout.yaxis?.ticktext ?? []).flatMap((text) => String(text).split("<br>").map((line) => line.length)));
  // Wrapped labels need taller rows.
  const lines = (layout.yaxis?.ticktext ?? []).map((text) => String(text).split("<br>").length);
  if (complete && lines.length) layout.height = Math.max(layout.height, 90 + 18 * lines.length * Math.max(...lines));
  if (layout.yaxis?.title) layout.margin.l = Math.max(64, 16 + 6.5 * Math.min(longest, 34));
  for (const trace of data) if (trace.name) trace.name = fit(trace.name, complete ? width - 140 : Math.min(300, Math.max(70, width - 140)));
  // Those of a grid are its panels' headings.
  for (const note of layout.grid ? (layout.annotations ?? []) : []) note.text = fit(note.text, (width - 70) / layout.grid.columns);
  if (layout.height > 900 && !complete) {
    // A long list scrolls, so its scale goes where reading starts.
    layout.xaxis.side = "top";
    Object.assign(layout.legend, { yref: "container", yanchor: "top" });
    layout.margin.t = 90;
  }
  layout.width = width;
  return figure;
}

// An escaped character such as &lt; is one letter.
function lettersOf(text) {
  return String(text).match(/&[#\w]+;|./gsu) ?? [];
}

// For each text, how many letters it shares at its start with the one most like it.
function sharedStarts(texts) {
  const sorted = [...new Set(texts)].sort();
  const letters = sorted.map(lettersOf);
  const shared = (one, other = []) => (one.findIndex((letter, i) => letter !== other[i]) + 1 || one.length + 1) - 1;
  return new Map(sorted.map((text, i) => [text, Math.max(shared(letters[i], letters[i - 1]), shared(letters[i], letters[i + 1]))]));
}

// Keeps a label's start and end or, if others start alike, the words in which it differs from them.
function shortened(letters, room, shared) {
  const [start, end] = [Math.floor(room * 0.6), Math.floor(room * 0.35)];
  if (shared < start || shared >= letters.length - end) return [...letters.slice(0, start), "…", ...letters.slice(-end)];
  const head = Math.floor(room * 0.25);
  const word = letters.lastIndexOf(" ", shared) + 1;
  const rest = letters.slice(Math.min(shared - word < end ? word : shared, letters.length - (room - head - 1)));
  return [...letters.slice(0, head), "…", ...(rest.length < room - head ? rest : [...rest.slice(0, room - head - 2), "…"])];
}

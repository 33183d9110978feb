// Breaks Plotly's labels into lines by their measured width, so that nothing has to be cut.
const PRINT_FONT = "Arial, Helvetica, sans-serif";
const PRINT_PIXELS = 13; // the type's size while a figure is laid out
const LINE_HEIGHT = 1.3 * PRINT_PIXELS;
// Not inside a tag, nor inside "(n = 12)".
const BETWEEN_WORDS = /(?<=[ _/-]|\S=)(?<!\(n |\(n = )(?![^<]*>)/;
const ruler = Object.assign(document.createElement("canvas").getContext("2d"), { font: `${PRINT_PIXELS}px ${PRINT_FONT}` });

// As theme.label does. Plotly would read tags, `%{...}` and `$...$`.
const asLabel = (text) => text.replace(/[&<>%$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function asPlainText(label) {
  const named = { amp: "&", lt: "<", gt: ">" };
  const bare = String(label).replaceAll("<br>", " ").replace(/<[^>]*>/g, "");
  return bare.replace(/&(?:#(\d+)|(amp|lt|gt));/g, (_, code, name) => named[name] ?? String.fromCodePoint(code));
}

const linesIn = (label) => String(label).split("<br>");
const widthOf = (label) => Math.max(...linesIn(label).map((line) => ruler.measureText(asPlainText(line)).width));

function wrapped(label, room) {
  const lines = [];
  for (const given of linesIn(label)) {
    lines.push("");
    for (const word of given.split(BETWEEN_WORDS)) {
      if (lines.at(-1) && widthOf(lines.at(-1) + word.trimEnd()) > room) lines.push("");
      // A word is broken only if it has no room on a line of its own. A tag or an escape is one letter.
      for (const piece of widthOf(word.trimEnd()) > room ? word.match(/<[^>]*>|&[#\w]+;|./gsu) : [word]) {
        if (lines.at(-1) && piece.trim() && widthOf(lines.at(-1) + piece.trimEnd()) > room) lines.push("");
        lines[lines.length - 1] += piece;
      }
    }
  }
  return lines.map((line) => line.trimEnd()).join("<br>");
}

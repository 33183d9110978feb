// Puts a table on the clipboard: set as in a journal for Word, and with tabs for whatever takes plain text.
const LIKE_A_FORMULA = /^\s*[=+\-@]/;
const RULE = "0.75pt solid black";
const TYPE = "font-family:'Times New Roman',serif;font-size:10pt;color:black";

const escaped = (text) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const linesOf = ({ columns }) => [columns.map((one) => one.title), ...columns[0].cells.map((_, row) => columns.map((one) => one.cells[row]))];

function asHtml(table) {
  const lines = linesOf(table);
  // Spreadsheets paste this too. A space of no width keeps them from running a name as a formula.
  const inert = (text) => (LIKE_A_FORMULA.test(text) ? "&#8203;" : "") + escaped(text);
  const cell = (text, row, { indents }) => {
    const rules = (row ? "" : `border-top:${RULE};`) + (row && row < lines.length - 1 ? "" : `border-bottom:${RULE};`);
    const place = `text-align:${indents ? "right" : "left"};margin:0 ${5 * (indents?.[row - 1] ?? 0)}pt 0 0`;
    const [tag, wraps] = row ? ["td", !indents] : ["th", true];
    const style = `border:none;${rules}padding:2pt 5pt;vertical-align:${row ? "top" : "bottom"}`;
    return `<${tag}${wraps ? "" : " nowrap"} style="${style}"><p style="${TYPE};font-weight:normal;${place}">${inert(text)}</p></${tag}>`;
  };
  const [head, ...body] = lines.map((line, row) => `<tr>${line.map((text, at) => cell(text, row, table.columns[at])).join("")}</tr>`);
  const note = table.note && `<p style="${TYPE};margin:4pt 0 0"><i>Note.</i> ${escaped(table.note)}</p>`;
  return `<meta charset="utf-8"><table cellspacing="0" style="border-collapse:collapse;border:none"><thead>${head}</thead><tbody>${body.join("")}</tbody></table>${note}`;
}

function asText(table) {
  const field = (text) => {
    if (/^−?\d[\d,]*(\.\d+)?(e[−+]?\d+)?$/.test(text)) return text.replaceAll("−", "-");
    const flat = (LIKE_A_FORMULA.test(text) ? "'" : "") + text.replace(/[\t\r\n]+/g, " ");
    return flat.startsWith('"') ? `"${flat.replaceAll('"', '""').replace(/^(?=""\s*[=+\-@])/, "'")}"` : flat;
  };
  const lines = [...linesOf(table), ...(table.note ? [[], [`Note. ${table.note}`]] : [])];
  return lines.map((line) => line.map(field).join("\t")).join("\n");
}

// navigator.clipboard is missing on plain http, where this older way still works.
function copyTable(table, element) {
  const fill = (event) => {
    event.clipboardData.setData("text/html", asHtml(table));
    event.clipboardData.setData("text/plain", asText(table));
    event.preventDefault();
  };
  document.addEventListener("copy", fill);
  getSelection().selectAllChildren(element); // Safari copies only with a selection
  const done = document.execCommand("copy");
  getSelection().removeAllRanges();
  document.removeEventListener("copy", fill);
  return done;
}

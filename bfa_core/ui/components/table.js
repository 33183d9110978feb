// Shows a table, and changes only the cells that differ.
const LONG_CELL = 28;
const LONG_TABLE = 24;
const SAID_MS = 1800;

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function fillSection(section, count, columns, fill) {
  while (section.rows.length > count || (section.rows[0] && section.rows[0].cells.length !== columns.length)) section.deleteRow(-1);
  for (let place = 0; place < count; place++) {
    const row = section.rows[place] ?? section.insertRow();
    columns.forEach((column, at) => {
      const scope = section.tagName === "THEAD" ? "col" : at ? "" : "row";
      const cell = row.cells[at] ?? row.appendChild(Object.assign(document.createElement(scope ? "th" : "td"), scope && { scope }));
      const text = fill(cell, column, place);
      const looks = column.indents ? "number" : text.length > LONG_CELL ? "long" : "";
      if (cell.className !== looks) cell.className = looks;
      setText(cell, text);
    });
  }
}

export default function ({ parentElement, data }) {
  const [frame, note, buttons] = parentElement.querySelector(".table").children;
  const table = frame.firstChild;
  const count = data.columns[0]?.cells.length ?? 0;
  frame.ariaLabel = data.caption || "Table";
  frame.classList.toggle("long", count > LONG_TABLE);
  fillSection(table.tHead, 1, data.columns, (cell, column) => column.title);
  fillSection(table.tBodies[0], count, data.columns, (cell, column, row) => {
    const indent = column.indents?.[row] ?? 0;
    if (cell.indent !== indent) cell.style.setProperty("--indent", (cell.indent = indent));
    return column.cells[row];
  });
  setText(note, data.note);

  const [copy, ...rest] = buttons.children;
  const problem = rest.pop();
  rest.forEach((button, place) => offerFile(button, data.files[place], problem));
  copy.onclick = () => {
    const [label, done] = [copy.lastChild, copyTable(data, table)];
    problem.textContent = done ? "" : "The browser refused to copy. Select the table and copy it, or download it.";
    if (done) label.textContent = "Copied";
    setTimeout(() => (label.textContent = "Copy table"), SAID_MS);
  };
}

// The one dialog that exports any figure. A chart or a diagram opens it with `window.exportFigure`.
const LONGEST_TITLE = 200;
const PAGE_MM = 245;
const PREVIEW_ZOOM = 1.4;

// Panels that share a title get one field. Of the axes without one, only the main two can be given one.
function titleFields(layout) {
  const fields = new Map();
  const isDensity = layout.yaxis?.visible === false;
  showDensityAxis(layout);
  for (const [name, axis] of axesOf(layout)) {
    const usual = (layout.meta?.usualTitles?.[name] ?? axis.title?.text) || (isDensity && name === "yaxis" ? DENSITY : "");
    if (!usual && (/\d/.test(name) || layout.grid)) continue;
    if (!fields.has(name[0] + usual)) fields.set(name[0] + usual, { axes: [], usual: asPlainText(usual), shown: asPlainText(axis.title?.text ?? "") });
    fields.get(name[0] + usual).axes.push(name);
  }
  return [...fields.values()].sort((a, b) => a.axes[0].localeCompare(b.axes[0])).map((field, _, all) => {
    const alike = all.filter((other) => other.axes[0][0] === field.axes[0][0]);
    const label = `${field.axes[0][0] === "x" ? "Horizontal" : "Vertical"} axis title${alike.length > 1 ? ` ${alike.indexOf(field) + 1}` : ""}`;
    const input = Object.assign(document.createElement("input"), { type: "text", value: field.shown, maxLength: LONGEST_TITLE });
    const element = document.createElement("label");
    element.append(label, input);
    return { ...field, input, element };
  });
}

const editedTitles = (fields) => Object.fromEntries(fields.filter((one) => one.input.value !== one.usual).flatMap((one) => one.axes.map((name) => [name, one.input.value])));

function withTitles(spec, fields) {
  const figure = JSON.parse(spec);
  showDensityAxis(figure.layout);
  for (const { axes, input } of fields) for (const name of axes) figure.layout[name].title = { standoff: 8, text: asLabel(input.value) };
  figure.layout.meta = { usualTitles: editedTitles(fields) };
  return figure;
}

// `source` has a `name`, and either a chart's `spec` with a function to `keep` its titles, or a `diagram`.
function openDialog(dialog, source) {
  const form = dialog.querySelector("form");
  const [image, status] = dialog.querySelectorAll("img, [role=status]");
  const fields = source.spec ? titleFields(JSON.parse(source.spec).layout) : [];
  const { column, millimetres, points, dpi, usual, png, svg, leave } = form.elements;
  let printing = Promise.resolve();
  let kept = JSON.stringify(editedTitles(fields));
  let newest = 0;

  const say = (text, isProblem) => Object.assign(status, { textContent: text, className: isProblem ? "problem" : "" });
  const print = async () => {
    if (!millimetres.checkValidity()) throw new Error(`Type a width from ${millimetres.min} to ${millimetres.max} mm.`);
    const size = { millimetres: millimetres.valueAsNumber, points: Number(points.value) };
    return source.spec ? printedChart(withTitles(source.spec, fields), size) : printedDiagram(await source.diagram, size);
  };
  const show = (printed) => {
    const [width, height] = printed.size;
    const remarks = [...printed.remarks, ...(height > PAGE_MM ? ["It is taller than a page."] : [])];
    URL.revokeObjectURL(image.src);
    Object.assign(image, { src: URL.createObjectURL(asSvg(printed)), hidden: false }).style.width = `${PREVIEW_ZOOM * width}mm`;
    say([`${width} × ${Math.round(height)} mm; as PNG, ${pixelsOf(printed, dpi.value).join(" × ")} pixels.`, ...remarks].join(" "), remarks.length);
  };
  const update = () => {
    const turn = ++newest;
    usual.disabled = fields.every((one) => one.input.value === one.usual);
    dialog.ariaBusy = "true";
    // While someone types, only the newest is drawn.
    printing = Promise.allSettled([printing]).then(() => pause(80)).then(() => turn === newest && dialog.open && print());
    printing.then((printed) => printed && show(printed), (error) => say(error.message, true)).then(() => turn === newest && (dialog.ariaBusy = "false"));
  };
  const keep = () => {
    const titles = editedTitles(fields);
    if (kept !== (kept = JSON.stringify(titles))) source.keep && source.keep(titles);
  };
  const save = (ending, file) => () =>
    printing.then(file).then((blob) => saveBlob(blob, `${source.name}.${ending}`), (error) => say(error.message, true));

  form.querySelector(".titles").replaceChildren(...fields.map((one) => one.element));
  usual.hidden = !fields.length;
  form.querySelector("small").textContent = !fields.length ? "" : source.keep ? "Titles are kept, also in the report." : "Titles apply to this download only.";
  image.hidden = true;
  say("Drawing…");
  if (source.wide && !dialog.widthWasChosen) millimetres.value = column.value = "175";
  else if (!dialog.widthWasChosen) millimetres.value = column.value = "85";
  form.oninput = ({ target }) => {
    if (target.name === "column") millimetres.value = column.value;
    for (const one of column) one.checked = one.value === millimetres.value;
    dialog.widthWasChosen ||= target.name === "column" || target === millimetres;
    update();
  };
  form.onchange = dialog.onclose = keep;
  form.onsubmit = (event) => event.preventDefault();
  // Streamlit takes some single keys as its own shortcuts.
  dialog.onkeydown = (event) => event.stopPropagation();
  usual.onclick = () => {
    for (const one of fields) one.input.value = one.usual;
    keep();
    update();
  };
  png.onclick = save("png", (printed) => asPng(printed, Number(dpi.value)));
  svg.onclick = save("svg", asSvg);
  leave.onclick = () => dialog.close();
  dialog.showModal();
  update();
}

export default function ({ parentElement }) {
  window.exportFigure = (source) => openDialog(parentElement.querySelector("dialog"), source);
}

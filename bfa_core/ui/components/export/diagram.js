// The button that exports a diagram, which the server draws on the click.
export default function ({ parentElement, data }) {
  parentElement.querySelector("button").onclick = () => {
    const diagram = pageSettled().then(() => fetchFile(data)).then(async (file) => JSON.parse(await file.text()));
    window.exportFigure({ name: data.file, diagram });
  };
}

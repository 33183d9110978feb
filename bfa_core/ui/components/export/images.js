// A printed figure as a file that knows its size on paper.
const PNG_HEADER_BYTES = 33;

const asSvg = ({ svg }) => new Blob([new XMLSerializer().serializeToString(svg)], { type: "image/svg+xml" });
const pixelsOf = ({ size }, dpi) => size.map((millimetres) => Math.round((millimetres / 25.4) * dpi));

async function asPng(printed, dpi) {
  const [width, height] = pixelsOf(printed, dpi);
  // At the canvas's own size, since some browsers would draw it small and then stretch it.
  const svg = printed.svg.cloneNode(true);
  for (const [name, value] of Object.entries({ width, height, preserveAspectRatio: "none" })) svg.setAttribute(name, value);
  const image = Object.assign(new Image(), { src: URL.createObjectURL(asSvg({ svg })) });
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  try {
    await image.decode();
    canvas.getContext("2d", { alpha: false }).drawImage(image, 0, 0, width, height);
    const png = await new Promise((resolve) => canvas.toBlob(resolve));
    return new Blob([png.slice(0, PNG_HEADER_BYTES), resolutionChunk(dpi), png.slice(PNG_HEADER_BYTES)], { type: "image/png" });
  } catch {
    throw new Error(`The browser cannot make a picture of ${width} × ${height} pixels. Choose SVG, or fewer dots per inch.`);
  } finally {
    URL.revokeObjectURL(image.src);
  }
}

// PNG's pHYs chunk: pixels per metre, across and down. A canvas writes none.
function resolutionChunk(dpi) {
  const bytes = Uint8Array.of(0, 0, 0, 9, ...new TextEncoder().encode("pHYs"), ...Array(8).fill(0), 1, 0, 0, 0, 0);
  const view = new DataView(bytes.buffer);
  for (const place of [8, 12]) view.setUint32(place, Math.round(dpi / 0.0254));
  let checksum = ~0;
  for (const byte of bytes.subarray(4, 17)) {
    checksum ^= byte;
    for (let bit = 0; bit < 8; bit++) checksum = (checksum >>> 1) ^ (checksum & 1 ? 0xedb88320 : 0);
  }
  view.setInt32(17, ~checksum);
  return bytes;
}

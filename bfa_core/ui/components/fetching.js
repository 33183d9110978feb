// Fetches a file that the server builds on request, and hands it to the browser.
const LONGEST_WAIT_MS = 1500;
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

// The click may itself have ended an edit, which the file must include.
async function pageSettled() {
  const until = Date.now() + LONGEST_WAIT_MS;
  do await pause(40);
  while (Date.now() < until && !document.querySelector("[data-test-script-state=notRunning]"));
}

function saveBlob(blob, file) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: file });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

async function fetchFile({ name, visit }) {
  const response = await fetch(`handover/${name}`, { headers: { "X-Visit": visit } }).catch(() => null);
  if (!response) throw new Error("The server did not answer. Try again.");
  if (!response.ok) throw new Error(response.status < 500 ? await response.text() : "The file could not be made.");
  return response.blob();
}

function offerFile(button, offer, problem) {
  button.offer = offer;
  button.onclick = async () => {
    if (button.ariaBusy === "true") return;
    button.ariaBusy = "true";
    problem.textContent = "";
    await pageSettled();
    await fetchFile(button.offer).then((blob) => saveBlob(blob, button.offer.file), (error) => (problem.textContent = error.message));
    button.ariaBusy = "false";
  };
}

// Says when the page has lost its server, and asks for a fresh page once it is back.
const PROBE_EVERY_MS = 5000;
const PROBE_TIMEOUT_MS = 15_000;
const WORDS = "The connection is lost, so what you see is not live. It comes back by itself, with your work, once the server answers.";

const app = document.querySelector("[data-test-connection-state]");
const banner = Object.assign(document.createElement("div"), { id: "offline", role: "alert", textContent: WORDS });
const forget = banner.appendChild(Object.assign(document.createElement("button"), { textContent: "Forget my data" }));
forget.onclick = () => confirm("Remove all your data sets and settings from this browser?") && dispatchEvent(new Event("bfa.forget"));
const connected = () => app.dataset.testConnectionState === "CONNECTED";
let lastRun, askAgain;

function check(answers = true) {
  if (!answers || !connected()) document.body.append(banner);
  // After a restart, Streamlit reconnects to a new session but leaves the old page standing.
  else if (banner.isConnected) askAgain();
}

// After a sleep or a change of network, a socket can look open for minutes.
async function probe() {
  if (document.hidden) return;
  const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
  check(await fetch("_stcore/health", { signal, cache: "no-store" }).then((reply) => reply.ok, () => false));
}

new MutationObserver(() => check()).observe(app, { attributeFilter: ["data-test-connection-state"] });
setInterval(probe, PROBE_EVERY_MS);
for (const event of ["online", "offline", "visibilitychange"]) addEventListener(event, probe);

export default function ({ data, setTriggerValue }) {
  askAgain = () => setTriggerValue("back", true);
  if (data.run !== lastRun && connected()) banner.remove();
  lastRun = data.run;
}

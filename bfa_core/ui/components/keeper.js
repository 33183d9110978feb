// Keeps a copy of the visitor's work in this browser, and gives it to a server that does not have it.
// The copy lives in the tab's own storage and, with "Keep on this computer", in the lasting one too.
const [WORK, FILE, DESK, KEEP, ADDRESS, LEFT] = ["work.", "file.", "desk", "keep", "address", "left"].map((name) => `bfa.${name}`);
const REOPEN_WITHIN_MS = 10 * 60 * 1000;
const CANNOT_KEEP = "This browser cannot keep your work, so use Save analysis before you leave.";

const UNSEEN = "Data sets that were added or changed in other tabs are kept here too. Stop keeping those as well?";
const otherTabs = new BroadcastChannel("bfa.forget");

let newest, report, visit, offered, expired, addressTimer;
let queue = Promise.resolve();
let state = "kept"; // or "keeping", or "failed"
const tooLarge = new Set();

const keeping = () => localStorage.getItem(KEEP) !== null;
const wasReloaded = () => performance.getEntriesByType("navigation")[0]?.type === "reload" || document.wasDiscarded;
const places = () => (keeping() ? [localStorage, sessionStorage] : [sessionStorage]);
const read = (storage, prefix) =>
  Object.fromEntries(
    Object.keys(storage)
      .filter((key) => key.startsWith(prefix))
      .map((key) => [key.slice(prefix.length), JSON.parse(storage.getItem(key))]),
  );
const clear = (storage) => Object.keys(storage).forEach((key) => key.startsWith("bfa.") && storage.removeItem(key));
// The copy of a report or a lesson only names `files`: its own contents, and the data of its screens.
const digestsIn = (copies) => new Set(Object.values(copies).flatMap((copy) => copy.files ?? (copy.example ? [] : copy.document.digest)));
const handover = (digest, options) => fetch(`handover/${digest}`, { headers: { "X-Visit": newest.visit }, ...options });

const copyKeys = (storage) => Object.keys(storage).filter((key) => [WORK, FILE, DESK].some((kind) => key.startsWith(kind)));
const changedElsewhere = (key) => ![null, sessionStorage.getItem(key)].includes(localStorage.getItem(key));

function addMissing(from, to) {
  for (const key of copyKeys(from)) if (to.getItem(key) === null) to.setItem(key, from.getItem(key));
}

function write(key, value) {
  const text = JSON.stringify(value);
  if (sessionStorage.getItem(key) === text) return false;
  for (const storage of places()) storage.setItem(key, text);
  return true;
}

// If two tabs have changed one data set, both versions are kept: the server gives this one a new id.
function writeCopy(id, copy) {
  const [key, text] = [WORK + id, JSON.stringify(copy)];
  if (!changedElsewhere(key) || [localStorage, sessionStorage].some((storage) => storage.getItem(key) === text)) return write(key, copy);
  report("fork", id);
}

// It holds no data. It tells the server to wait for the copy, and not to draw an example first.
function setCookie() {
  document.cookie = `bfa_work=1; path=/; SameSite=Lax${keeping() ? "; max-age=31536000" : ""}`;
}

// A browser can reopen a closed tab with its storage, perhaps for the next person at this computer.
function dropIfLongClosed() {
  if (!wasReloaded() && Date.now() - (sessionStorage.getItem(LEFT) ?? Infinity) > REOPEN_WITHIN_MS) {
    expired = !keeping();
    clear(sessionStorage);
  }
  sessionStorage.removeItem(LEFT);
}

async function offerCopy() {
  dropIfLongClosed();
  const newTab = sessionStorage.getItem(DESK) === null;
  addMissing(localStorage, sessionStorage);
  // Another tab has carried this report or lesson further, and dropped the file of its earlier contents.
  for (const [id, copy] of Object.entries(read(sessionStorage, WORK))) {
    if (copy.files && changedElsewhere(WORK + id)) sessionStorage.setItem(WORK + id, localStorage.getItem(WORK + id));
  }
  const [copies, receipts, missing] = [read(sessionStorage, WORK), read(sessionStorage, FILE), []];
  if (!Object.keys(copies).length) return expired ? { expired } : null;
  for (const digest of digestsIn(copies)) {
    if (!(await holds(receipts[digest]))) missing.push(digest);
    else await handover(digest, { method: "PUT", body: new Blob([await withdraw(receipts[digest])]) }).catch(() => {});
  }
  const ownAddress = sessionStorage.getItem(ADDRESS) === location.search;
  const resumes = newTab || wasReloaded() || (ownAddress && location.search !== "");
  return { copies, missing, resumes, ownAddress, desk: JSON.parse(sessionStorage.getItem(DESK)) };
}

async function keepFiles(copies) {
  for (const digest of digestsIn(copies)) {
    if (tooLarge.has(digest) || (await holds(JSON.parse(sessionStorage.getItem(FILE + digest))))) continue;
    show("keeping");
    const reply = await handover(digest);
    if (!reply.ok) throw new Error("The server no longer has the file.");
    const bytes = await reply.arrayBuffer();
    await deposit(bytes).then((receipt) => write(FILE + digest, receipt)).catch(() => tooLarge.add(digest));
  }
}

async function dropUnusedFiles() {
  for (const storage of places()) {
    const used = digestsIn(read(storage, WORK));
    for (const [digest, receipt] of Object.entries(read(storage, FILE)).filter(([digest]) => !used.has(digest))) {
      storage.removeItem(FILE + digest);
      if (!places().some((other) => other.getItem(FILE + digest))) await destroy(receipt);
    }
  }
}

// Its files come first, so that a reload at any moment finds the earlier copy or this one whole.
async function keepCollection(id, copy) {
  if (sessionStorage.getItem(WORK + id) === JSON.stringify(copy)) return false;
  await keepFiles([copy]);
  return !copy.files.some((digest) => tooLarge.has(digest)) && writeCopy(id, copy);
}

async function keepCopy({ copies, removed, desk }) {
  const changed = Object.entries(copies).filter(([id, copy]) => !copy.files && writeCopy(id, copy));
  if (Object.keys(copies).length && write(DESK, desk)) setCookie();
  let replaced = false;
  for (const [id, copy] of Object.entries(copies)) if (copy.files && (await keepCollection(id, copy))) replaced = true;
  const gone = removed.filter((id) => !(id in copies) && sessionStorage.getItem(WORK + id) !== null);
  for (const key of gone.map((id) => WORK + id)) {
    if (!changedElsewhere(key)) localStorage.removeItem(key);
    sessionStorage.removeItem(key);
  }
  if (gone.length || replaced) await dropUnusedFiles();
  if (changed.length || state !== "kept") await keepFiles(copies);
  show([...digestsIn(copies)].some((digest) => tooLarge.has(digest)) ? "failed" : "kept");
}

async function forget() {
  const receipts = [localStorage, sessionStorage].flatMap((storage) => Object.values(read(storage, FILE)));
  [localStorage, sessionStorage].forEach(clear);
  document.cookie = "bfa_work=; path=/; max-age=0";
  await Promise.all(receipts.map(destroy));
}

// For another tab's Forget, or when the server cannot be asked. The reload ends this tab's session there.
async function forgetAndLeave() {
  newest = { visit, waiting: true };
  await forget();
  location.replace(location.pathname);
}

// Streamlit's own query parameters would add an entry to the browser's history for every step of a slider.
function keepAddress({ query }) {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => {
    history.replaceState(history.state, "", location.pathname + query);
    if (state !== "failed") sessionStorage.setItem(ADDRESS, location.search);
  }, 150);
}

async function meet(data) {
  visit = data.visit;
  offered = null;
  if (data.forgotten) return forget().then(() => otherTabs.postMessage(null));
  if (data.restored) return;
  const copy = await offerCopy().catch(() => show("failed"));
  if (copy || data.waiting) report("copy", (offered = copy ?? {}));
  sweep(places().flatMap((storage) => Object.values(read(storage, FILE)))).catch(() => {});
}

async function follow() {
  const data = newest;
  if (data.visit !== visit) await meet(data);
  // Until the server has taken the copy, it knows less than the browser does.
  if (data.waiting || (offered && !data.restored)) return;
  offered = null;
  keepAddress(data);
  await keepCopy(data);
}

function setKeeping(on) {
  if (on) {
    localStorage.setItem(KEEP, "1");
    addMissing(sessionStorage, localStorage);
  } else if (!copyKeys(localStorage).some((key) => key.startsWith(WORK) && changedElsewhere(key)) || confirm(UNSEEN)) {
    clear(localStorage);
  }
  setCookie();
}

function show(now = state) {
  state = now;
  const [status, box] = [".kept", ".keeping input"].map((one) => document.querySelector(one));
  if (status) {
    status.dataset.state = state;
    status.firstChild.textContent = state === "failed" ? CANNOT_KEEP : "";
  }
  if (!box) return;
  try {
    box.checked = keeping();
  } catch {
    box.disabled = true;
  }
}

const inTurn = (job) => (queue = queue.then(job).then(() => show(), () => show("failed")));

otherTabs.onmessage = () => inTurn(forgetAndLeave);
addEventListener("bfa.forget", () => inTurn(() => (otherTabs.postMessage(null), forgetAndLeave())));
addEventListener("storage", ({ key }) => key === KEEP && inTurn(() => keeping() && setKeeping(true)));
addEventListener("pagehide", () => sessionStorage.getItem(DESK) && sessionStorage.setItem(LEFT, Date.now()));
addEventListener("pageshow", ({ persisted }) => persisted && dropIfLongClosed());
addEventListener("beforeunload", (event) => state !== "kept" && digestsIn(newest.copies ?? {}).size && event.preventDefault());
// The report is lost if the connection drops just then.
setInterval(() => offered && document.querySelector("[data-test-script-state=notRunning]") && report("copy", offered), 5000);

export default function ({ parentElement, data, setTriggerValue }) {
  if (data.isStatus) return show();
  if (data.isSwitch) {
    parentElement.querySelector("input").onchange = ({ target: { checked } }) => inTurn(() => setKeeping(checked));
    return show();
  }
  if (data.isFrame) report = setTriggerValue;
  // An element that has not changed is also called again, such as when the theme does.
  if (data.visit === newest?.visit && data.count <= newest.count) return;
  newest = data;
  // Selecting a tab scrolls to it, which would hide the answer and the lesson of an analysis just opened.
  if (data.toTop) setTimeout(() => document.querySelector("[data-testid=stMain]").scrollTo(0, 0), 400);
  inTurn(() => data === newest && follow());
}

// Holds the visitor's files in this browser. A file is encrypted, and its key is kept with the copy of the
// work that uses it. So when a tab's storage goes, what is left on the disk cannot be read.
const ORPHAN_MS = 7 * 24 * 3600 * 1000;

const done = (request) =>
  new Promise((resolve, reject) => {
    request.onsuccess = request.oncomplete = () => resolve(request.result);
    request.onerror = request.onabort = () => reject(request.error);
  });

let opened;
async function withFiles(mode, use) {
  opened ??= done(Object.assign(indexedDB.open("bfa", 1), { onupgradeneeded: ({ target }) => target.result.createObjectStore("files") }));
  const transaction = (await opened).transaction("files", mode);
  const request = use(transaction.objectStore("files"));
  await done(transaction);
  return request.result;
}

const random = (length) => crypto.getRandomValues(new Uint8Array(length));
const keyOf = ({ key }, use) => crypto.subtle.importKey("raw", new Uint8Array(key), "AES-GCM", false, [use]);
const cipher = ({ iv }) => ({ name: "AES-GCM", iv: new Uint8Array(iv) });

// Returns the receipt that gets the file back.
async function deposit(bytes) {
  // Browsers encrypt only on https and localhost. Elsewhere the receipt is the file, if that is small.
  if (!crypto.subtle) return { text: Array.from(new Uint8Array(bytes), (byte) => String.fromCharCode(byte)).join("") };
  const receipt = { id: `${Date.now()}-${random(8).join("")}`, key: [...random(32)], iv: [...random(12)] };
  const sealed = await crypto.subtle.encrypt(cipher(receipt), await keyOf(receipt, "encrypt"), bytes);
  await withFiles("readwrite", (files) => files.put(sealed, receipt.id));
  return receipt;
}

async function holds(receipt) {
  return Boolean(receipt) && (!receipt.id || (await withFiles("readonly", (files) => files.count(receipt.id))) > 0);
}

async function withdraw(receipt) {
  if (!receipt.id) return Uint8Array.from(receipt.text, (letter) => letter.charCodeAt(0));
  const sealed = await withFiles("readonly", (files) => files.get(receipt.id));
  return crypto.subtle.decrypt(cipher(receipt), await keyOf(receipt, "decrypt"), sealed);
}

const destroy = ({ id }) => id && withFiles("readwrite", (files) => files.delete(id));

// Closed tabs leave files that nobody can read. A recent one may belong to a tab that is still open.
async function sweep(receipts) {
  for (const id of await withFiles("readonly", (files) => files.getAllKeys())) {
    if (Date.now() - parseInt(id) > ORPHAN_MS && !receipts.some((one) => one.id === id)) await destroy({ id });
  }
}

// Streamlit puts an open popover at the end of the document, where Tab would reach it last.
const FOCUSABLE = "input:enabled, textarea:enabled, button:enabled:not([tabindex='-1'])";

function enterPopover(event) {
  if (event.key !== "Tab" || event.shiftKey) return;
  if (!event.target.matches("[data-testid=stPopoverButton][aria-expanded=true]")) return;
  const first = document.querySelector("[data-testid=stPopoverBody]")?.querySelector(FOCUSABLE);
  if (!first) return;
  event.preventDefault();
  first.focus();
}

export default function () {
  document.addEventListener("keydown", (window.enterPopover ??= enterPopover), true);
}

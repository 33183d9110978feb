// Mends two ways in which the keyboard and the mouse would miss their aim.
const FOCUSABLE = "input:enabled, textarea:enabled, button:enabled:not([tabindex='-1'])";

// Streamlit puts an open popover at the end of the document, where Tab would reach it last.
function enterPopover(event) {
  if (event.key !== "Tab" || event.shiftKey) return;
  if (!event.target.matches("[data-testid=stPopoverButton][aria-expanded=true]")) return;
  const first = document.querySelector("[data-testid=stPopoverBody]")?.querySelector(FOCUSABLE);
  if (!first) return;
  event.preventDefault();
  first.focus();
}

// The second half of a double click would act again, or on whatever button has moved under the pointer.
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("[data-testid=stButton], [data-testid=stFormSubmitButton]")) return;
  event.stopPropagation();
}

export default function () {
  document.addEventListener("keydown", enterPopover, true);
  document.addEventListener("click", ignoreSecondClick, true);
}

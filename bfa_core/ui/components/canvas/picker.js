// A list of columns to tick, which opens over the board.
const MOST_LISTED = 200;

function button(label, onclick, properties = {}) {
  return element("button", { type: "button", onclick, ...properties }, label);
}

function openPanel(root, opener, title, contents, submit) {
  root.querySelector(".picker")?.remove();
  const close = () => {
    panel.remove();
    opener.focus({ preventScroll: true });
  };
  const actions = element("div", { className: "bar" }, element("button", { className: "primary" }, "Add"), button("Cancel", close));
  const panel = element("form", { className: "picker", role: "dialog", ariaLabel: title }, element("b", {}, title), ...contents, actions);
  panel.onsubmit = (event) => {
    event.preventDefault();
    close();
    submit();
  };
  panel.onkeydown = (event) => {
    event.stopPropagation();
    if (event.key === "Escape") close();
    if (event.key === "Enter" && event.target.type === "checkbox") panel.onsubmit(event);
  };
  root.append(panel);
  panel.querySelector("input").focus({ preventScroll: true });
  return panel;
}

function pickColumns(root, opener, title, names, picked) {
  const ticked = new Set();
  const search = element("input", { type: "search", placeholder: "Search", ariaLabel: "Search the columns" });
  const list = element("div", { className: "columns" });
  const matching = () => names.filter((name) => inMenu(name).toLowerCase().includes(search.value.toLowerCase()));
  const fill = () => {
    const found = matching();
    const rows = found.slice(0, MOST_LISTED).map((name) => {
      const onchange = ({ target }) => (target.checked ? ticked.add(name) : ticked.delete(name));
      return element("label", {}, element("input", { type: "checkbox", checked: ticked.has(name), onchange }), inMenu(name));
    });
    const note = found.length > MOST_LISTED ? "Search to see the others." : found.length ? "" : "No column is left to add.";
    list.replaceChildren(...rows, note);
  };
  const tickAll = () => {
    const isFull = matching().every((name) => ticked.has(name));
    for (const name of matching()) isFull ? ticked.delete(name) : ticked.add(name);
    fill();
  };
  search.oninput = fill;
  fill();
  openPanel(root, opener, title, [element("div", { className: "bar" }, search, button("All", tickAll)), list], () => {
    // A search that leaves one column is as good as a tick.
    const chosen = !ticked.size && search.value && matching().length === 1 ? matching() : [...ticked];
    if (chosen.length) picked(chosen);
  });
}

function askName(root, opener, taken, named) {
  let suggestion = "U";
  for (let number = 2; taken.includes(suggestion); number++) suggestion = `U${number}`;
  const title = "Name of a variable that was not measured";
  const input = element("input", { value: suggestion, required: true, pattern: ".*\\S.*", maxLength: 200, ariaLabel: title });
  openPanel(root, opener, title, [input], () => named(input.value.trim()));
  input.select();
}

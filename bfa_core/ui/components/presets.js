// A row of buttons. It reports clicks, not a state, so nothing that it holds can go stale.
export default function ({ parentElement, data, setStateValue }) {
  const group = parentElement.querySelector(".presets");
  const [label, row] = group.children;
  group.ariaLabel = label.textContent = data.label;
  label.title = data.help ?? "";
  data.options.forEach((option, place) => {
    const button = row.children[place] ?? row.appendChild(document.createElement("button"));
    button.textContent = option;
    if (data.label) button.ariaPressed = String(option === data.chosen);
    button.onclick = () => setStateValue("action", { value: option, at: performance.timeOrigin + performance.now() });
  });
}

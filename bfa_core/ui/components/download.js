export default function ({ parentElement, data }) {
  const button = parentElement.querySelector("button");
  button.className = data.kind;
  button.querySelector("span").textContent = data.label;
  offerFile(button, data, parentElement.querySelector("small"));
}

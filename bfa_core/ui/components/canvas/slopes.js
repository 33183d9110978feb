// Hands the fitted slopes to the canvas, which was drawn before the fit.
export default function ({ data }) {
  window.dagSlopes = data.slopes;
  document.querySelector(".canvas")?.editor?.draw();
}

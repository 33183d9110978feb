// A range input that reports while it is dragged. One value is in flight at a time, so the server
// always works on the newest and never builds a backlog.
const RESEND_AFTER_MS = 1500;

export default function ({ parentElement, data, setStateValue }) {
  const input = parentElement.querySelector("input");
  const output = parentElement.querySelector("b");
  // `moved` is the visitor's last move, and `sent` the one that the server has yet to confirm.
  const flight = (input.flight ??= { moved: null, sent: null, timer: null });

  const send = () => {
    clearTimeout(flight.timer);
    flight.timer = null;
    if (!flight.moved) return;
    [flight.sent, flight.moved] = [flight.moved, null];
    setStateValue("action", flight.sent);
    // A slow fit must not hold back a newer value for ever.
    flight.timer = setTimeout(send, RESEND_AFTER_MS);
  };

  parentElement.querySelector("span").textContent = data.label;
  Object.assign(input, { min: data.min, max: data.max, step: data.step });
  if (flight.sent && data.handled >= flight.sent.at) {
    flight.sent = null;
    send();
  }
  if (!flight.sent) input.value = data.value;
  output.textContent = flight.sent ? input.value : data.value;

  const note = () => {
    flight.moved = { value: Number(input.value), at: performance.timeOrigin + performance.now(), held: flight.held };
  };
  input.oninput = () => {
    output.textContent = input.value;
    note();
    flight.isDragged = flight.held;
    if (flight.timer === null) send();
  };
  input.onpointerdown = () => (flight.held = true);
  // On release, so that no move is left to arrive after the visitor's next action, such as Cancel.
  input.onchange = input.onpointerup = input.onpointercancel = input.onblur = () => {
    flight.held = false;
    // Slow views have waited for this.
    if (flight.isDragged) note();
    flight.isDragged = false;
    if (flight.moved) send();
  };
}

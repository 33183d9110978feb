// A range input that reports while it is dragged. One value is in flight at a time, so the server
// always works on the newest and never builds a backlog.
const RESEND_AFTER_MS = 1500;

export default function ({ parentElement, data, setStateValue }) {
  const input = parentElement.querySelector("input");
  const output = parentElement.querySelector("b");
  const flight = (input.flight ??= { ticket: null, value: null, timer: null });

  const send = () => {
    flight.value = Number(input.value);
    flight.ticket = Math.random();
    setStateValue("move", { value: flight.value, ticket: flight.ticket });
    clearTimeout(flight.timer);
    // A slow fit must not hold back a newer value for ever.
    flight.timer = setTimeout(land, RESEND_AFTER_MS);
  };
  const land = () => {
    clearTimeout(flight.timer);
    flight.timer = null;
    if (Number(input.value) !== flight.value) send();
  };

  parentElement.querySelector("span").textContent = data.label;
  Object.assign(input, { min: data.min, max: data.max, step: data.step });
  if (flight.ticket !== null && data.ticket === flight.ticket) {
    flight.ticket = null;
    land();
  }
  if (flight.ticket === null) input.value = data.value;
  output.textContent = flight.ticket === null ? data.value : input.value;

  input.oninput = () => {
    output.textContent = input.value;
    if (flight.timer === null) send();
  };
}

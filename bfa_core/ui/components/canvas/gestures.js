// The pointer and the keyboard. One drag does both jobs: onto free space it moves, onto a variable it links.
const DRAG_AFTER_PX = 5;
const NUDGES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE_PX = 12;
const NUDGES_END_AFTER_MS = 500;

const pieceOf = (event) => event.target.closest(".node, .edge")?.piece;

function followPointer(editor) {
  const { board } = editor;
  let drag = null;
  let wasDragged = false;

  board.element.onpointerdown = (event) => {
    const name = pieceOf(event)?.name;
    wasDragged = false;
    if (name === undefined || event.button || !event.isPrimary) return;
    const [box, [x, y]] = [board.boxes.get(name), board.pointOf(event)];
    drag = { name, start: [event.clientX, event.clientY], grip: [box.x - x, box.y - y] };
    board.nodes.get(name).setPointerCapture(event.pointerId);
  };
  board.element.onpointermove = (event) => {
    if (!drag) return;
    wasDragged ||= Math.hypot(event.clientX - drag.start[0], event.clientY - drag.start[1]) > DRAG_AFTER_PX;
    if (!wasDragged) return;
    const [x, y] = board.pointOf(event);
    const to = board.nodeAt([x, y], drag.name);
    editor.moving = to === undefined ? { [drag.name]: board.placeOf([x + drag.grip[0], y + drag.grip[1]]) } : null;
    editor.link = to === undefined ? null : { from: drag.name, to, kind: event.shiftKey ? "confounded" : "arrows" };
    editor.draw();
  };
  board.element.onpointerup = () => {
    if (drag && wasDragged) editor.link ? editor.finishLink() : editor.finishMove();
    drag = null;
  };
  board.element.onpointercancel = () => {
    drag = null;
    editor.cancel();
  };
  board.element.onclick = (event) => {
    if (!wasDragged || !event.detail) editor.choose(pieceOf(event));
  };
  // While an arrow waits for its end, it points at whatever has the pointer or the focus.
  const aim = (event) => {
    if (drag || !editor.link) return;
    editor.link.to = pieceOf(event)?.name;
    editor.draw();
  };
  board.element.onpointerover = aim;
  board.element.addEventListener("focusin", aim);
}

function followKeys(editor) {
  let nudging;
  const nudge = (name, [across, down]) => {
    const { x, y } = editor.board.boxes.get(name);
    if (editor.moving && !Object.hasOwn(editor.moving, name)) editor.finishMove();
    editor.moving = { [name]: editor.board.placeOf([x + across * NUDGE_PX, y + down * NUDGE_PX]) };
    editor.draw();
    clearTimeout(nudging);
    nudging = setTimeout(() => editor.finishMove(), NUDGES_END_AFTER_MS);
  };
  const actionFor = (event) => {
    const [key, piece] = [event.key.toLowerCase(), pieceOf(event) ?? editor.selected];
    if (event.ctrlKey || event.metaKey) {
      return { z: () => editor.step(event.shiftKey ? "redo" : "undo"), y: () => editor.step("redo") }[key];
    }
    if (key === "escape") return () => editor.cancel();
    if (!piece || event.altKey) return;
    if (piece.name !== undefined && NUDGES[event.key]) return () => nudge(piece.name, NUDGES[event.key]);
    if (event.target.matches(".edge") && (key === "enter" || key === " ")) return () => editor.choose(piece);
    return editor.actionsOn(piece).find((one) => one.key.toLowerCase() === key.replace("backspace", "delete"))?.run;
  };
  editor.root.onkeydown = (event) => {
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    event.stopPropagation(); // Streamlit has its own uses for R and C
    action();
  };
}

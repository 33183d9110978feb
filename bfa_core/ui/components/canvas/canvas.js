// The DAG editor. It shows the server's diagram with the visitor's unconfirmed edits on top.
const HINTS = {
  empty: "Start with Add columns.",
  idle: "Drag one variable onto another to draw an arrow. Click anything to change it.",
};

class Editor {
  board = new Board();
  unconfirmed = [];
  selected = null; // { name } or { kind, ends, key }
  moving = null; // { name: place }, during a drag
  link = null; // { from, to, kind }, while an edge is being drawn
  refusal = "";

  constructor(root) {
    this.root = root;
    const icon = (name, label, run) => button(element("i", { ariaHidden: "true" }, name), run, { ariaLabel: label, title: label });
    this.tools = {
      columns: button("Add columns", () => this.addColumns()),
      confounders: button("Add confounders", () => this.addConfounders(), { title: "Each gets an arrow to the cause and one to the outcome." }),
      unobserved: button("Add unobserved", () => this.addUnobserved()),
      tidy: button("Tidy", () => this.send({ tidy: true })),
      undo: icon("undo", "Undo", () => this.step("undo")),
      redo: icon("redo", "Redo", () => this.step("redo")),
    };
    this.strip = element("div", { className: "bar strip" });
    this.status = element("p", { role: "status" });
    const frame = element("div", { className: "frame" }, this.strip, element("div", { className: "scroller" }, this.board.element));
    root.replaceChildren(element("div", { className: "bar" }, ...Object.values(this.tools)), frame, this.status);
    followPointer(this);
    followKeys(this);
    new ResizeObserver(() => this.draw()).observe(this.board.element);
  }

  receive(data, report) {
    Object.assign(this, { data, report });
    this.unconfirmed = this.unconfirmed.filter(({ at }) => at > data.handled);
    displayNames = new Map(data.names);
    this.refusal = data.refusal ?? this.refusal;
    this.root.classList.toggle("wide", data.wide);
    // On a phone, a large diagram scrolls sideways and keeps the size of its labels.
    const minWidth = data.graph.nodes.length > 4 ? `${0.85 * data.size[0]}px` : "";
    Object.assign(this.board.element.style, { height: `${data.size[1]}px`, minWidth });
    this.draw();
  }

  get graph() {
    return [...this.unconfirmed, { places: this.moving ?? {} }].reduce(withEdit, this.data.graph);
  }

  send(edit) {
    if (this.moving) this.finishMove();
    this.refusal = cycleMadeBy(this.graph, edit) ?? "";
    if (!this.refusal) {
      const at = Math.max(Date.now(), this.data.handled + 1, (this.unconfirmed.at(-1)?.at ?? 0) + 1);
      this.unconfirmed = [...this.unconfirmed, { ...edit, at }];
      this.report(this.unconfirmed);
    }
    this.draw();
  }

  step(step) {
    this.send({ step });
  }

  finishMove() {
    const places = this.moving;
    this.moving = null;
    if (places) this.send({ places });
  }

  linkEdit() {
    const { from, to, kind } = this.link;
    return { add: { [kind]: [[from, to]] } };
  }

  finishLink() {
    const edit = this.linkEdit();
    this.link = this.selected = null;
    this.send(edit);
  }

  cancel() {
    this.link = this.moving = this.selected = null;
    this.refusal = "";
    this.draw();
  }

  choose(piece) {
    this.root.querySelector(".picker")?.remove();
    if (this.link && piece?.name !== undefined && piece.name !== this.link.from) {
      this.link.to = piece.name;
      return this.finishLink();
    }
    Object.assign(this, { selected: piece === this.selected ? null : piece, link: null, refusal: "" });
    this.draw();
  }

  addColumns() {
    const unused = this.data.columns.filter((name) => !this.board.nodes.has(name));
    pickColumns(this.root, this.tools.columns, "Columns to add", unused, (nodes) => this.send({ add: { nodes } }));
  }

  addConfounders() {
    const { exposure, outcome, arrows } = this.graph;
    const ends = [exposure, outcome];
    const isConfounder = (name) => ends.every((end) => arrows.some((arrow) => sameEnds(arrow, [name, end])));
    const isOffered = (name) => !isConfounder(name) && !ends.some((end) => chain(arrows, end, name));
    pickColumns(this.root, this.tools.confounders, `What affects both ${called(exposure)} and ${called(outcome)}?`, this.data.columns.filter(isOffered), (names) =>
      this.send({ add: { arrows: names.flatMap((name) => ends.map((end) => [name, end])) } }),
    );
  }

  addUnobserved() {
    askName(this.root, this.tools.unobserved, [...this.data.columns, ...this.board.nodes.keys()], (name) => {
      if (!this.board.nodes.has(name)) return this.send({ latent: { [name]: true } });
      this.refusal = `The diagram has “${name}” already. Choose another name.`;
      this.draw();
    });
  }

  actionsOn({ name, kind, ends }) {
    const action = (label, key, edit, pressed) => ({ label, key, pressed, run: () => this.send(edit) });
    if (name === undefined) {
      const remove = { [kind]: [ends] };
      const other = kind === "arrows"
        ? [action("Reverse", "R", { remove, add: { arrows: [ends.toReversed()] } }), action("Make it a hidden cause ↔", "H", { remove, add: { confounded: [ends] } })]
        : [];
      return [...other, action("Delete", "Delete", { remove })];
    }
    const { nodes, exposure, outcome } = this.graph;
    const latent = nodes.find((node) => node.name === name)?.latent;
    const startLink = (kind) => () => {
      this.link = { from: name, kind };
      this.board.nodes.get(name).focus({ preventScroll: true });
      this.draw();
    };
    return [
      { label: "Arrow to…", key: "A", run: startLink("arrows") },
      { label: "↔", key: "H", hint: "Shares a hidden cause with…", run: startLink("confounded") },
      ...(latent ? [] : [action("Cause", "C", { exposure: name }, name === exposure), action("Outcome", "O", { outcome: name }, name === outcome)]),
      ...(this.data.columns.includes(name) || !latent ? [action("Unobserved", "U", { latent: { [name]: !latent } }, latent)] : []),
      action("Delete", "Delete", { remove: { nodes: [name] } }),
    ];
  }

  draw() {
    const { graph, board, tools, link } = this;
    if (link) link.refused = link.to !== undefined && link.to !== link.from && cycleMadeBy(graph, this.linkEdit());
    const { name, kind, ends } = this.selected ?? {};
    if (!(kind ? graph[kind].some((edge) => sameEnds(edge, ends)) : graph.nodes.some((node) => node.name === name))) this.selected = null;
    const isCurrent = this.unconfirmed.every((edit) => edit.places);
    board.draw(graph, { selected: this.selected, link, slopes: (isCurrent && window.dagSlopes) || [] });
    tools.columns.classList.toggle("primary", !graph.nodes.length);
    tools.confounders.disabled = !graph.exposure || !graph.outcome;
    tools.tidy.disabled = !graph.nodes.length;
    // Not `disabled`, which would take the focus away in the middle of a run of undos.
    tools.undo.ariaDisabled = String(!this.data.canUndo && !this.unconfirmed.length);
    tools.redo.ariaDisabled = String(!this.data.canRedo);
    this.drawStrip(graph);
    if (this.status.textContent !== this.data.verdict) this.status.textContent = this.data.verdict;
  }

  // The line above the board: a refusal, or what to do next, or the buttons for what is selected.
  drawStrip(graph) {
    const refusal = this.link?.refused || this.refusal;
    const actions = this.selected && !this.link && !refusal ? this.actionsOn(this.selected) : [];
    const waiting = this.link && `${this.link.from} ${this.link.kind === "arrows" ? "→" : "↔"} ${this.link.to === this.link.from ? "?" : (this.link.to ?? "?")}`;
    const message = refusal || (waiting?.endsWith(" ?") ? `${waiting} Choose the other end, or press Escape.` : waiting) || HINTS[graph.nodes.length ? "idle" : "empty"];
    const showing = JSON.stringify([this.selected, actions, message]);
    if (showing === this.strip.showing) return;
    this.strip.showing = showing;
    const hadFocus = this.strip.contains(document.activeElement);
    const buttons = actions.map(({ label, key, hint, pressed, run }) =>
      button(label, run, { title: `${hint ?? label} (${key})`, ariaLabel: hint ?? label, ariaKeyShortcuts: key, ariaPressed: pressed?.toString() ?? null }),
    );
    this.strip.replaceChildren(...(buttons.length ? buttons : [element("span", refusal ? { role: "alert" } : {}, message)]));
    if (hadFocus) (this.board.nodes.get(this.selected?.name) ?? this.board.element).focus({ preventScroll: true });
  }
}

export default function ({ parentElement, data, setStateValue }) {
  const root = parentElement.querySelector(".canvas");
  root.editor ??= new Editor(root);
  root.editor.receive(data, (actions) => setStateValue("actions", actions));
}

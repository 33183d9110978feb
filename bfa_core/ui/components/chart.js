// Draws a Plotly figure, and updates it in place when it changes.
const RETRY_MS = 2000;

function loadPlotly(address) {
  const load = (resolve) => {
    const script = Object.assign(document.createElement("script"), { src: address, onload: resolve });
    // The connection can drop on the way.
    script.onerror = () => setTimeout(load, RETRY_MS, resolve);
    document.head.append(script);
  };
  return (window.plotlyLoading ??= new Promise(load));
}

function draw(plot) {
  if (!plot.isConnected || !plot.clientWidth) return;
  const { data, layout } = fitLabels(JSON.parse(plot.spec), plot.clientWidth, false);
  const full = document.fullscreenElement === plot;
  const enlarge = {
    name: "Full screen",
    icon: Plotly.Icons.autoscale,
    click: () => (document.fullscreenElement ? document.exitFullscreen() : plot.requestFullscreen()),
  };
  // Naming the buttons leaves out Plotly's share button, which sends data to an outside service.
  plot.options ??= {
    displaylogo: false,
    modeBarButtons: [["zoom2d", "pan2d", "resetScale2d", enlarge]],
  };
  plot.drawnWidth = plot.clientWidth;
  if (full) Object.assign(layout, { height: innerHeight, font: { ...layout.font, size: 18 } });
  // On a touch screen, a swipe over a chart should scroll the page.
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  // In turn, or a queued move could land on top of a newer figure.
  const figure = (plot.wanted = { data, layout });
  plot.queue = Promise.allSettled([plot.queue]).then(() => plot.wanted === figure && showFigure(plot, figure)).then(() => equip(plot));
}

function equip(plot) {
  // These need a pointer, so the keyboard passes over them.
  for (const button of plot.querySelectorAll(".modebar-btn:is([data-attr=dragmode], [data-attr=zoom])")) button.tabIndex = -1;
  if (plot.report && plot.on && !plot.listening) listen(plot);
}

function listen(plot) {
  plot.listening = true;
  const showCursor = (cursor) => (plot.querySelector(".nsewdrag").style.cursor = cursor);
  plot.on("plotly_hover", () => showCursor("pointer"));
  plot.on("plotly_unhover", () => showCursor(""));
  plot.on("plotly_click", ({ points }) => points[0]?.customdata != null && plot.report(points[0].customdata));
}

export default function ({ parentElement, data, setTriggerValue }) {
  if (!data.spec) return void loadPlotly(data.library);
  const plot = parentElement.querySelector(".figure");
  plot.setAttribute("aria-label", data.description);
  plot.classList.toggle("wide", data.wide);
  plot.style.height = `${data.height}px`;
  if (data.clickable) {
    plot.report = (on) => {
      setTriggerValue("click", { on });
      if (data.scrollUp) plot.closest("[data-testid=stMain]")?.scrollTo(0, 0);
    };
  }
  const keep = data.keepsTitles && ((titles) => setTriggerValue("titles", { titles }));
  plot.nextSibling.onclick = () => loadPlotly(data.library).then(() => window.exportFigure({ name: data.name, spec: plot.spec, wide: data.wide, keep }));
  if (plot.spec === data.spec) return;
  plot.spec = data.spec;
  if (window.Plotly && plot.watcher) return draw(plot);
  loadPlotly(data.library).then(() => {
    // Observing reports the first size too, which draws the figure.
    plot.watcher ??= new ResizeObserver(() => {
      if (!plot.isConnected) Object.assign(Plotly.purge(plot), { drawn: null, wanted: null, queue: null });
      else if (plot.clientWidth !== plot.drawnWidth) draw(plot);
    });
    plot.watcher.observe(plot);
  });
}

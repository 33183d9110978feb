// Draws a Plotly figure, and updates it in place when it changes.
const FIXED_OPTIONS = { displaylogo: false, toImageButtonOptions: { scale: 3 } };

function loadPlotly(address) {
  return (window.plotlyLoading ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address, onload: resolve });
    script.onerror = () => reject(delete window.plotlyLoading);
    document.head.append(script);
  }));
}

function draw(plot) {
  if (!plot.isConnected || !plot.clientWidth) return;
  const { data, layout } = JSON.parse(plot.spec);
  const full = document.fullscreenElement === plot;
  const enlarge = {
    name: "Full screen",
    icon: Plotly.Icons.autoscale,
    click: () => (document.fullscreenElement ? document.exitFullscreen() : plot.requestFullscreen()),
  };
  // Naming the buttons leaves out Plotly's share button, which sends data to an outside service.
  plot.options ??= { ...FIXED_OPTIONS, modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d", enlarge]] };
  layout.width = plot.drawnWidth = plot.clientWidth;
  if (full) Object.assign(layout, { height: innerHeight, font: { ...layout.font, size: 18 } });
  Plotly.react(plot, data, layout, plot.options);
}

export default function ({ parentElement, data }) {
  if (!data.spec) return void loadPlotly(data.library);
  const plot = parentElement.querySelector(".figure");
  plot.setAttribute("aria-label", data.description);
  plot.style.height = `${data.height}px`;
  if (plot.spec === data.spec) return;
  plot.spec = data.spec;
  if (window.Plotly && plot.watcher) return draw(plot);
  loadPlotly(data.library).then(() => {
    // Observing reports the first size too, which draws the figure.
    plot.watcher ??= new ResizeObserver(() => {
      if (!plot.isConnected) Plotly.purge(plot);
      else if (plot.clientWidth !== plot.drawnWidth) draw(plot);
    });
    plot.watcher.observe(plot);
  });
}

// Draws a Plotly figure in place. st.plotly_chart remounts when its data change, which makes a
// live chart flicker and lose its zoom.

const POLL_MS = 500;

function loadPlotly(url) {
  window.plotlyLoaded ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: url, onload: resolve });
    script.onerror = (error) => {
      window.plotlyLoaded = undefined;
      reject(error);
    };
    document.head.append(script);
  });
  return window.plotlyLoaded;
}

function draw(chart) {
  // A redraw would cut a drag short, so the newest figure waits for the button to come up.
  if (!chart.isConnected || !chart.figure || chart.held) return;
  const { data, layout } = chart.figure;
  chart.figure = null;
  const theme = getComputedStyle(chart);
  const color = theme.getPropertyValue("--st-text-color");
  const bgcolor = theme.getPropertyValue("--st-background-color");
  layout.font = { color, family: theme.getPropertyValue("--st-font"), size: 12.5, ...layout.font };
  layout.hoverlabel = { ...layout.hoverlabel, bgcolor, font: { color } };
  layout.modebar = { bgcolor, color: "#858b94", activecolor: color };
  for (const note of layout.annotations ?? []) if (note.name === "note") note.bgcolor = bgcolor;
  // Plotly picks a heat map's text colour as if the page were white.
  for (const trace of data) if (trace.type === "heatmap") trace.textfont = { color, size: 11 };
  window.Plotly.react(chart, data, layout, {
    displaylogo: false,
    showTips: false,
    modeBarButtons: [["zoom2d", "pan2d", "autoScale2d", "toImage"]],
  });
}

function setUp(chart) {
  const resizes = new ResizeObserver(() => {
    if (!chart.isConnected) {
      resizes.disconnect();
      window.Plotly?.purge(chart);
    } else if (chart.data && chart.clientWidth) {
      // A legend that wraps anew is only put in its place by a second drawing.
      window.Plotly.Plots.resize(chart).then(() => chart.data && window.Plotly.redraw(chart));
    }
  });
  resizes.observe(chart);
  chart.addEventListener("pointerdown", () => {
    chart.held = true;
    const release = () => {
      chart.held = false;
      setTimeout(() => draw(chart), 50);
    };
    window.addEventListener("pointerup", release, { once: true });
  });
  chart.isSetUp = true;
}

// Outside Streamlit, so that no rerun races the user's edits.
async function follow(chart, feed, plotly) {
  let seen = "";
  while (chart.isConnected && chart.feed === feed) {
    const address = `${feed}?${new URLSearchParams({ seen })}`;
    const news = await fetch(address).then((r) => r.json()).catch(() => null);
    if (news && chart.feed === feed) {
      seen = news.basis;
      show(chart, news.figure, plotly);
    }
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  if (chart.feed === feed) chart.feed = null;
}

function show(chart, figure, plotly) {
  chart.figure = JSON.parse(figure);
  chart.style.height = `${chart.figure.layout.height}px`;
  delete chart.figure.layout.height; // so that Plotly fills the element, which CSS may cap
  loadPlotly(plotly).then(() => draw(chart));
}

export default function ({ data, parentElement }) {
  if (!data.figure) return void loadPlotly(data.plotly);
  const chart = parentElement.querySelector(".nb-chart");
  if (!chart.isSetUp) setUp(chart);
  chart.setAttribute("aria-label", data.alt);
  if (data.feed && data.feed === chart.feed) return;
  chart.feed = data.feed;
  show(chart, data.figure, data.plotly);
  if (data.feed) follow(chart, data.feed, data.plotly);
}

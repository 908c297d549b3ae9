"use strict";

const { profile, tasks } = pageData();
const { layers } = profile;
const CRITICAL_TRACK = "critical path";
const MOST_BARS = 4000;

const engineOf = (track) => track.split(" ")[0];
const engines = [...new Set([...(tasks?.tracks.map(engineOf) ?? []), ...profile.engines.map((each) => each.name)])];
const colourOf = (engine) => PALETTE.at(engines.indexOf(engine) % PALETTE.length);

function spansByTrack() {
  const numbers = new Map(layers.map((layer, number) => [layer.name, number]));
  const critical = profile.critical_path.map(({ layer, engine, start_ms, time_ms }) => ({
    layer: numbers.get(layer),
    engine,
    start: start_ms,
    end: start_ms + time_ms,
  }));
  const tracks = new Map([[CRITICAL_TRACK, critical], ...(tasks?.tracks.map((name) => [name, []]) ?? [])]);
  tasks?.track.forEach((number, task) => {
    const name = tasks.tracks[number];
    const [layer, start, end] = [tasks.layer[task], tasks.start_ms[task], tasks.end_ms[task]];
    tracks.get(name).push({ layer, engine: engineOf(name), start, end });
  });
  return tracks;
}

const tracks = spansByTrack();
// The layers of a split batch are those of one sample, so they add up to less than device_ms.
const layersMs = profile.layers.reduce((sum, layer) => sum + layer.time_ms, 0);
const wholeRange = [0, layersMs < 0.99 * profile.device_ms ? layersMs : profile.device_ms];
let shownRange = wholeRange;

// Spans too narrow to see are merged, so that a million tasks draw as quickly as a thousand.
function barsWithin(spans, [from, to]) {
  const grain = ((to - from) * tracks.size) / MOST_BARS;
  const bars = [];
  for (const span of spans) {
    if (span.end < from || span.start > to) continue;
    const last = bars.at(-1);
    if (last && span.end - last.start < grain) {
      Object.assign(last, { end: Math.max(last.end, span.end), count: last.count + 1 });
    } else {
      bars.push({ ...span, count: 1 });
    }
  }
  return bars;
}

function barLabel({ layer, engine, start, end, count }) {
  const name = chartText(layers[layer]?.name ?? "no layer") + (count > 1 ? " and more" : "");
  return `${name}<br>${engine}, ${figure(1000 * (end - start))} µs`;
}

function drawTimeline(range) {
  shownRange = range;
  const traces = [...tracks].map(([name, spans]) => {
    const bars = barsWithin(spans, range);
    return {
      type: "bar",
      orientation: "h",
      y: bars.map(() => name),
      base: bars.map((bar) => bar.start),
      x: bars.map((bar) => bar.end - bar.start),
      hovertext: bars.map(barLabel),
      hoverinfo: "text",
      marker: { color: bars.map((bar) => colourOf(bar.engine) + (bar.layer % 2 ? "99" : "")) },
    };
  });
  return drawChart("timeline", traces, {
    height: 70 + 22 * tracks.size,
    margin: { l: 10, r: 10, t: 0, b: 10 },
    barmode: "overlay",
    showlegend: false,
    xaxis: { range: [...range], title: { text: "ms" } },
    yaxis: { type: "category", categoryarray: [...tracks.keys()], range: [tracks.size - 0.5, -0.5], dtick: 1, fixedrange: true, ticksuffix: " " },
  });
}

function zoom(factor) {
  const [from, to] = shownRange;
  const [middle, half] = [(from + to) / 2, ((to - from) / 2) * factor];
  drawTimeline([Math.max(0, middle - half), Math.min(wholeRange[1], middle + half)]);
}

function showLayer(number) {
  const spans = [...tracks.values()].flatMap((each) => each.filter((span) => span.layer === number));
  if (!spans.length) return;
  const from = spans.reduce((least, span) => Math.min(least, span.start), Infinity);
  const to = spans.reduce((most, span) => Math.max(most, span.end), 0);
  const margin = (to - from) / 10 || wholeRange[1] / 1000;
  drawTimeline([from - margin, to + margin]);
  byId("timeline").scrollIntoView({ block: "center" });
}

// How long any engine works for each layer, so that fetching its weights counts too.
function activeTimesMs() {
  if (!tasks) return layers.map((layer) => Math.max(layer.busy_ms, layer.time_ms));
  const [active, coveredUntil] = [layers.map(() => 0), layers.map(() => 0)];
  tasks.layer.forEach((layer, task) => {
    if (layer < 0 || tasks.end_ms[task] <= coveredUntil[layer]) return;
    active[layer] += tasks.end_ms[task] - Math.max(tasks.start_ms[task], coveredUntil[layer]);
    coveredUntil[layer] = tasks.end_ms[task];
  });
  return active;
}

function drawRoofline() {
  const activeMs = activeTimesMs();
  const points = layers
    .map((layer, number) => ({ layer, x: layer.multiply_adds / layer.memory_bytes, y: layer.multiply_adds / activeMs[number] / 1e6 }))
    .filter(({ x, y }) => x > 0 && Number.isFinite(x + y));
  const bandwidth = profile.peaks.memory_bytes_per_s / 1e9;
  const roofs = [
    ["float peak", profile.peaks.float_macs_per_s / 1e9, "solid"],
    ["int8 peak", profile.peaks.int8_macs_per_s / 1e9, "dot"],
  ];
  const intensities = [...points.map((point) => point.x), ...roofs.map(([, peak]) => peak / bandwidth)];
  const [left, right] = [Math.min(...intensities) / 3, Math.max(...intensities) * 3];
  const longest = Math.max(...points.map(({ layer }) => layer.time_ms)) || 1;
  const lines = roofs.map(([name, peak, dash]) => ({
    name,
    x: [left, peak / bandwidth, right],
    y: [left * bandwidth, peak, peak],
    mode: "lines",
    line: { color: "#808a9b", dash, width: 1.5 },
    hoverinfo: "name+y",
  }));
  const marks = [...new Set(points.map(({ layer }) => layer.engine))].map((engine, index) => {
    const own = points.filter(({ layer }) => layer.engine === engine);
    return {
      name: engine,
      x: own.map((point) => point.x),
      y: own.map((point) => point.y),
      hovertext: own.map(({ layer }) => `${chartText(layer.name)}<br>${figure(layer.time_ms)} ms, ${layer.bound}`),
      hoverinfo: "text",
      mode: "markers",
      marker: { color: colourOf(engine), symbol: index, size: own.map(({ layer }) => 6 + 12 * Math.sqrt(layer.time_ms / longest)) },
    };
  });
  drawChart("roofline", [...lines, ...marks], {
    xaxis: { type: "log", dtick: 1, title: { text: "multiply-adds per byte of main memory" } },
    yaxis: { type: "log", dtick: 1, title: { text: "10⁹ multiply-adds per second" } },
  });
}

const COLUMNS = [
  { title: "#", value: (_, number) => number, text: String },
  { title: "layer", value: (layer) => layer.name },
  { title: "operators", value: (layer) => layer.ops.join(" + ") },
  { title: "engine", value: (layer) => layer.engine },
  { title: "time ms", value: (layer) => layer.time_ms, text: (ms) => ms.toFixed(3) },
  { title: "share %", value: (layer) => (100 * layer.time_ms) / (layersMs || 1), text: (share) => share.toFixed(1) },
  { title: "of peak %", value: (layer) => 100 * (layer.utilisation ?? 0), text: (share) => (share ? share.toFixed(0) : "-") },
  { title: "memory KiB", value: (layer) => layer.memory_bytes / 1024, text: (size) => size.toFixed(0) },
  { title: "bound by", value: (layer) => layer.bound },
  { title: "output", value: (layer) => layer.output },
];

function fillLayerTable() {
  const table = byId("layers");
  const rows = layers.map((layer, number) => {
    const values = COLUMNS.map((column) => column.value(layer, number));
    const cells = COLUMNS.map(({ text }, index) =>
      Object.assign(element("td", text?.(values[index]) ?? values[index]), { className: text ? "number" : "" }),
    );
    const title = [...layer.nodes, ...Object.entries(layer.details).map((pair) => pair.join(": "))].join("\n");
    cells[1].replaceChildren(Object.assign(element("button", layer.name), { title, onclick: () => showLayer(number) }));
    return { values, view: element("tr", ...cells) };
  });
  const sortBy = (index) => {
    const headings = [...table.tHead.rows[0].cells];
    const descending = headings[index].ariaSort !== "descending";
    headings.forEach((heading) => heading.removeAttribute("aria-sort"));
    headings[index].ariaSort = descending ? "descending" : "ascending";
    const order = (a, b) => (a > b) - (a < b);
    rows.sort((a, b) => order(a.values[index], b.values[index]) * (descending ? -1 : 1));
    for (const row of rows) table.tBodies[0].append(row.view);
  };
  COLUMNS.forEach(({ title, text }, index) => {
    const button = Object.assign(element("button", title), { onclick: () => sortBy(index) });
    table.tHead.rows[0].append(Object.assign(element("th", button), { className: text ? "number" : "" }));
  });
  sortBy(COLUMNS.findIndex((column) => column.title === "time ms"));
  searchRows(byId("search"), rows.map((row) => row.view));
}

byId("findings")?.append(...findingViews(profile));
if (layers.length) {
  fillLayerTable();
  drawRoofline();
  drawTimeline(wholeRange).then((chart) =>
    chart.on("plotly_relayout", (change) => {
      if (change["xaxis.autorange"]) drawTimeline(wholeRange);
      else if (Object.keys(change).some((key) => key.startsWith("xaxis.range"))) drawTimeline([...chart.layout.xaxis.range]);
    }),
  );
  byId("zoom-in").onclick = () => zoom(0.5);
  byId("zoom-out").onclick = () => zoom(2);
  byId("zoom-all").onclick = () => drawTimeline(wholeRange);
}

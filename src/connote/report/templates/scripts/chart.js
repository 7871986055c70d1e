// A chart has `lines`, each with `points` of { x, y, radius, title } and perhaps a `colour`, a `dash` or `isDots`.
// It also has a `range` for y, an `end` for x, and functions that write an x and a y.
const MARGINS = { left: 48, right: 12, top: 10, bottom: 24 };
const PIXELS_PER_DATE = 110;
// The second colour is for a saved file, which has no style sheet.
const COLOURS = { ink: "var(--ink, #1b2029)", faint: "var(--neutral, #5d646f)", positive: "var(--positive, #1f6fb2)", negative: "var(--negative, #b24e08)" };

function marksOf({ points, colour = "ink", dash = "none", isDots = false }, across, up) {
  const group = element("g", { style: `color: ${COLOURS[colour]}` });
  if (!isDots) {
    const path = points.map(({ x, y }) => `${across(x)},${up(y)}`).join(" ");
    group.append(element("polyline", { points: path, fill: "none", stroke: "currentColor", "stroke-width": 1.6, "stroke-dasharray": dash }));
  }
  for (const { x, y, radius, title = "" } of points.filter((point) => point.radius)) {
    group.append(element("circle", { cx: across(x), cy: up(y), r: radius, fill: "currentColor", opacity: 0.7 }, element("title", {}, title)));
  }
  return group;
}

function plotted({ lines, range: [low, high], end }, width, height, margins) {
  const across = (x) => margins.left + (x / end) * (width - margins.left - margins.right);
  const up = (y) => margins.top + ((high - y) / (high - low)) * (height - margins.top - margins.bottom);
  const svg = element("svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-size": 12, "font-family": "sans-serif" });
  const rule = (y) => element("line", { x1: across(0), x2: across(end), y1: up(y), y2: up(y), stroke: "#8884" });
  svg.append(rule(0), ...lines.map((line) => marksOf(line, across, up)));
  return { svg, across, up, rule };
}

function sparkline(chart) {
  const lines = chart.lines.map((line) => ({ ...line, points: line.points.map(({ x, y, radius }) => ({ x, y, radius: radius / 3 })) }));
  const { svg } = plotted({ ...chart, lines }, 130, 34, { left: 2, right: 2, top: 3, bottom: 3 });
  svg.ariaHidden = "true";
  return svg;
}

function withAxes(chart, width) {
  const height = chart.height ?? 190;
  const { svg, across, up, rule } = plotted(chart, width, height, MARGINS);
  const text = (x, y, anchor, words) => element("text", { x, y, "text-anchor": anchor, fill: "currentColor" }, words);
  const [low, high] = chart.range;
  const isZeroClear = Math.min(up(0) - up(high), up(low) - up(0)) > 14;
  for (const y of isZeroClear ? [low, 0, high] : [low, high]) svg.append(rule(y), text(MARGINS.left - 6, up(y) + 4, "end", chart.writeY(y)));

  const steps = Math.max(1, Math.min(chart.ticks.length - 1, Math.floor((width - MARGINS.left) / PIXELS_PER_DATE) - 1));
  for (let step = 0; step <= steps; step++) {
    const x = chart.ticks[Math.round((step * (chart.ticks.length - 1)) / steps)];
    const isCrowded = step && step < steps && Math.min(across(x) - across(0), across(chart.end) - across(x)) < PIXELS_PER_DATE;
    if (!isCrowded) svg.append(text(across(x), height - 6, step === 0 ? "start" : step === steps ? "end" : "middle", chart.writeX(x)));
  }
  svg.setAttribute("role", "img");
  svg.setAttribute("aria-label", chart.caption);
  return svg;
}

// It is drawn to the width that it has, so that its labels keep their size on a phone.
function figureOf(chart) {
  const [plot, save] = [element("div", { class: "drawn", style: `height: ${chart.height ?? 190}px` }), element("a", { download: `${chart.name}.svg` }, "Save as SVG")];
  new ResizeObserver(() => {
    if (!plot.clientWidth) return;
    plot.replaceChildren(withAxes(chart, plot.clientWidth));
    save.href = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(plot.firstChild));
  }).observe(plot);
  return element("figure", {}, plot, element("figcaption", {}, `${chart.caption} `, save));
}

// Strings only ever become text nodes or attribute values, so a post can't turn into markup.
const SVG_TAGS = new Set(["svg", "line", "polyline", "text"]);

function element(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const signed = (value) => (value > 0 ? "+" : value < 0 ? "−" : "") + Math.abs(value).toFixed(2);

function seriesFigure(word, differences, step) {
  const lines = differences.map((line) => {
    let total = 0;
    return line.map((difference) => (total += difference) * step);
  });
  const low = Math.min(-0.5, ...lines.flat());
  const high = Math.max(0.5, ...lines.flat());
  const y = (value) => 12 + ((high - value) / (high - low)) * 116;
  const text = (x, value, words, anchor) => element("text", { x, y: y(value) + 4, "text-anchor": anchor }, words);
  const svg = element(
    "svg",
    { viewBox: "0 0 600 140", role: "img", "aria-label": `Orientation of ${word}`, "font-size": 11, "font-family": "sans-serif" },
    element("line", { x1: 44, x2: 540, y1: y(0), y2: y(0), stroke: "#ccc" }),
    text(38, high, signed(high), "end"),
    text(38, low, signed(low), "end"),
    text(38, 0, Math.min(y(0) - y(high), y(low) - y(0)) > 12 ? "0" : "", "end"),
  );
  const ends = lines.map((line) => line.at(-1));
  const crowded = Math.abs(y(ends[0]) - y(ends[1])) < 12;
  lines.forEach((line, k) => {
    const points = line.map((value, at) => `${44 + (496 * at) / (line.length - 1)},${y(value)}`).join(" ");
    svg.append(element("polyline", { points, fill: "none", stroke: "#1b2029", "stroke-width": 1.5, "stroke-dasharray": k ? "4 3" : "none" }));
    const nudge = crowded ? ((ends[k] >= ends[1 - k] && !(k && ends[0] === ends[1]) ? 1 : -1) * (high - low)) / 20 : 0;
    svg.append(text(546, ends[k] + nudge, ["PMI-SO", "SGD-SO"][k], "start"));
  });
  const href = "data:image/svg+xml," + encodeURIComponent(new XMLSerializer().serializeToString(svg));
  const save = element("a", { href, download: "series.svg" }, "Save as SVG");
  return element("figure", {}, svg, element("figcaption", {}, "From the first post to the last. ", save));
}

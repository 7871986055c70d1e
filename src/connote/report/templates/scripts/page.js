// What every page shares. A page's scripts are joined into one module, in the order that its template lists them.
const $ = (id) => document.getElementById(id);
const CLASSES = ["negative", "neutral", "positive"];
// What the page calls them. In its data and its style sheet they keep the names above, whatever the dimension.
const NAMES = Object.fromEntries(document.body.dataset.classes.split(",").map((name, at) => [CLASSES[at], name]));
const nameOf = (label) => NAMES[label] ?? label;
const SVG_TAGS = new Set(["svg", "g", "line", "polyline", "circle", "text", "title"]);

// Strings only ever become text nodes or attribute values, so a post can't turn into markup.
function element(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const signed = (value, decimals = 2) => (value > 0 ? "+" : value < 0 ? "−" : "") + Math.abs(value).toFixed(decimals);
const whole = (count) => count.toLocaleString("en");
const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;
const quiet = (...children) => element("p", { class: "quiet" }, ...children);
const labelOf = (name) => element("span", { class: `label ${name}` }, nameOf(name));

// What `packed` in rendering.py made, or null if the page has no such part.
async function unpacked(id) {
  if (!$(id)) return null;
  const letters = atob($(id).textContent);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < letters.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function once(compute) {
  let result;
  return () => (result ??= compute());
}

function saveFile(name, type, text) {
  element("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

// Copied before any script has put a post into it.
const pristine = document.documentElement.cloneNode(true);
$("without-excerpts")?.addEventListener("click", () => {
  for (const part of pristine.querySelectorAll(".with-excerpts")) part.remove();
  pristine.querySelector(".without-excerpts").hidden = false;
  saveFile("report-without-excerpts.html", "text/html", `<!doctype html>\n${pristine.outerHTML}`);
});
for (const link of document.querySelectorAll("figure a[download]")) link.href = link.closest("figure").querySelector("img").src;

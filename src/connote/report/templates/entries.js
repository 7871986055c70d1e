const PAGE = 25;
const $ = (id) => document.getElementById(id);

const bytes = atob($("data").textContent);
const packed = new Uint8Array(bytes.length);
for (let k = 0; k < bytes.length; k++) packed[k] = bytes.charCodeAt(k);
const data = await new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
const columns = data.columns;

const fold = (text) => text.toLowerCase().replaceAll("’", "'").replaceAll("ё", "е").replaceAll("\ufe0f", "");
const folded = columns.word.map(fold);
columns.doubt = columns.word.map((_, k) => {
  const unsure = 1 - Math.max(columns.negative[k], columns.neutral[k], columns.positive[k]);
  // A sure class with a score that says otherwise deserves a look too.
  const atOdds = columns.label[k] === "neutral" ? Math.min(0.5, Math.abs(columns.score[k]) / 2) : 0;
  return columns.source[k] === "corrected" ? 0 : Math.max(unsure, atOdds) * Math.log1p(columns.count[k]);
});

// The build's own corrections are included, so that the downloaded file can replace the earlier one.
const keyOf = (word, pos) => `${word}\t${pos}`;
const corrections = new Map(data.corrections.map((row) => [keyOf(row.word, row.pos), row]));
const keyAt = (k) => keyOf(columns.word[k], columns.pos[k]);
const view = { order: columns.word.map((_, k) => k), shown: [], page: 0, open: null, unsaved: false };

const labelOf = (name) => element("span", { class: `label ${name}` }, name);
const wordOf = (k) => element("button", { class: "word", "data-entry": k }, columns.word[k]);

function rowOf(k) {
  const correction = corrections.get(keyAt(k));
  const changed = correction && correction.label !== "unchanged" && correction.label !== columns.label[k];
  return element(
    "tr",
    { "data-entry": k },
    element("td", {}, wordOf(k), " ", element("small", {}, columns.pos[k] === "any" ? "" : columns.pos[k])),
    element("td", {}, labelOf(columns.label[k]), ...(changed ? [" → ", labelOf(correction.label)] : [])),
    element("td", { class: "number" }, signed(columns.score[k])),
    element("td", { class: "number" }, columns.count[k].toLocaleString("en")),
    element("td", { class: "optional quiet" }, correction ? "corrected" : columns.source[k]),
    element("td", { class: "number optional quiet" }, columns.doubt[k].toFixed(1)),
  );
}

function draw() {
  const first = view.page * PAGE;
  const rows = view.shown.slice(first, first + PAGE);
  $("table").tBodies[0].replaceChildren(...rows.map(rowOf));
  const total = view.shown.length.toLocaleString("en");
  $("status").textContent = rows.length ? `${first + 1} to ${first + rows.length} of ${total}` : "No entry matches.";
  $("previous").disabled = first === 0;
  $("next").disabled = first + PAGE >= view.shown.length;
  $("download").disabled = corrections.size === 0;
  $("download").textContent = "Download corrections" + (corrections.size ? ` (${corrections.size})` : "");
}

function filter() {
  const query = fold($("search").value.trim());
  const wanted = ["label", "source", "pos"].map((name) => [columns[name], $(`filter-${name}`).value]).filter(([, value]) => value);
  const [exact, others] = [[], []];
  let rows = view.order;
  for (const [column, value] of wanted) rows = rows.filter((k) => column[k] === value);
  for (const k of rows) if (folded[k].includes(query)) (folded[k].length === query.length ? exact : others).push(k);
  view.shown = exact.concat(others);
  view.page = 0;
  draw();
}

function sort(name, direction) {
  const column = columns[name];
  view.order.sort((a, b) => direction * (column[a] < column[b] ? -1 : column[a] > column[b]) || a - b);
  filter();
}

function factsOf(k) {
  const general = columns.general[k] && columns.general[k] !== columns.label[k] ? `in general ${columns.general[k]}` : "";
  const posts = `in ${columns.count[k].toLocaleString("en")} post${columns.count[k] === 1 ? "" : "s"}`;
  const band = columns.band[k] ? `neutral band ${signed(columns.band[k])}` : "";
  const seen = [columns.pos[k], posts, columns.source[k], general, band].filter((fact) => fact && fact !== "any").join(" · ");
  const bars = ["negative", "neutral", "positive"].map((name) => {
    const bar = element("span", { class: `bar ${name}`, style: `width: ${100 * columns[name][k]}%` });
    const share = element("td", { class: "number" }, columns[name][k].toFixed(2));
    return element("tr", {}, element("td", {}, name), element("td", { class: "meter" }, bar), share);
  });
  const summary = element("p", {}, labelOf(columns.label[k]), ` ${signed(columns.score[k])} · `, element("span", { class: "quiet" }, seen));
  const context = data.contexts[k] ? [element("p", {}, data.contexts[k])] : [];
  return [summary, ...context, element("table", { "aria-label": "Probabilities" }, ...bars)];
}

function evidenceOf(k) {
  const chip = (other, note) => element("span", {}, wordOf(other), " ", element("small", {}, note));
  const chips = (items) => items?.length && [element("div", { class: "chips" }, ...items)];
  const quote = ([before, word, after]) => element("blockquote", { dir: "auto" }, before, element("mark", {}, word), after);
  const sections = {
    "In the posts": data.examples[k]?.map(quote),
    "Similar words": chips(data.similar[k]?.map((other) => chip(other, signed(columns.score[other])))),
    "Neighbours in the graph": chips(data.edges[k]?.map(([other, weight]) => chip(other, `edge ${signed(weight)}`))),
    Orientation: data.series[k] && [seriesFigure(columns.word[k], data.series[k], data.seriesStep)],
  };
  return Object.entries(sections).flatMap(([title, nodes]) => (nodes ? [element("h3", {}, title), ...nodes] : []));
}

function showCorrection() {
  const correction = corrections.get(keyAt(view.open));
  $("new-label").value = correction && correction.label !== "unchanged" ? correction.label : columns.label[view.open];
  $("new-score").value = correction?.score ?? "";
  $("undo").disabled = !correction;
  $("correction-status").textContent = correction ? "Among your corrections." : "";
  limitScore();
}

function limitScore() {
  const label = $("new-label").value;
  Object.assign($("new-score"), { min: label === "positive" ? 0 : "", max: label === "negative" ? 0 : "", disabled: label === "remove" });
}

function open(k) {
  view.open = k;
  $("detail-word").textContent = columns.word[k];
  $("detail-facts").replaceChildren(...factsOf(k));
  $("detail-evidence").replaceChildren(...evidenceOf(k));
  showCorrection();
  if (!$("detail").open) $("detail").showModal();
  $("new-label").focus();
}

function correct(correction) {
  if (correction) corrections.set(keyAt(view.open), correction);
  else corrections.delete(keyAt(view.open));
  view.unsaved = corrections.size > 0;
  showCorrection();
  draw();
}

function download() {
  // An apostrophe keeps a spreadsheet from running an entry such as =) or -_-. connote takes it off again.
  const cell = (text) => `"${text.replace(/^(?='*\s*[=+\-@\t\r])/, "'").replaceAll('"', '""')}"`;
  const line = (row) => [cell(row.word), ...data.correctionColumns.map((name) => row[name] ?? "")].join(",");
  const header = ["word", ...data.correctionColumns].join(",");
  const lines = [...corrections.values()].map(line);
  const file = new Blob(["\ufeff" + [header, ...lines, ""].join("\r\n")], { type: "text/csv" });
  element("a", { href: URL.createObjectURL(file), download: "corrections.csv" }).click();
  view.unsaved = false;
}

document.addEventListener("click", ({ target }) => {
  const entry = target.closest("[data-entry]");
  if (entry) open(Number(entry.dataset.entry));
  const name = target.dataset.sort;
  if (!name) return;
  const now = target.parentNode.getAttribute("aria-sort");
  const ascending = now ? now === "descending" : typeof columns[name][0] === "string";
  for (const header of $("table").tHead.rows[0].cells) header.removeAttribute("aria-sort");
  target.parentNode.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  sort(name, ascending ? 1 : -1);
});
for (const id of ["search", "filter-label", "filter-source", "filter-pos"]) $(id).addEventListener("input", filter);
for (const [id, pages] of [["previous", -1], ["next", 1]]) {
  $(id).addEventListener("click", () => {
    view.page += pages;
    draw();
    if ($(id).disabled) $(pages > 0 ? "previous" : "next").focus(); // a disabled button takes no keys
  });
}
$("correction").addEventListener("submit", (event) => {
  event.preventDefault();
  const [label, score] = [$("new-label").value, $("new-score").value];
  correct({ word: columns.word[view.open], pos: columns.pos[view.open], label, score: score && label !== "remove" ? Number(score) : null });
});
$("new-label").addEventListener("input", limitScore);
$("undo").addEventListener("click", () => {
  correct(null);
  $("new-label").focus();
});
$("download").addEventListener("click", download);
$("detail").addEventListener("close", () => {
  // Drawing the table again replaced the button that had the focus.
  if (document.activeElement === document.body || $("detail").contains(document.activeElement)) {
    $("table").querySelector(`button[data-entry="${view.open}"]`)?.focus();
  }
});
window.addEventListener("beforeunload", (event) => view.unsaved && event.preventDefault());
sort("doubt", -1);
document.body.dataset.ready = "true";

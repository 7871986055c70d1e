// The table of entries, with its search and filters.
let search = null; // what `searched` found, unless nothing is typed

function doubtAt(entry) {
  if (entries.source[entry] === "corrected") return 0;
  const unsure = 1 - Math.max(entries.negative[entry], entries.neutral[entry], entries.positive[entry]);
  // A sure class with a score that says otherwise deserves a look too.
  const atOdds = entries.label[entry] === "neutral" ? Math.min(0.5, Math.abs(entries.score[entry]) / 2) : 0;
  return Math.max(unsure, atOdds) * (hasPosts ? Math.log1p(entries.count[entry]) : 1);
}

function labelCell(entry) {
  const { label } = standingOf(entry);
  const earlier = entries.label[entry] && entries.label[entry] !== label ? [element("del", {}, nameOf(entries.label[entry])), " "] : [];
  return [...earlier, label ? labelOf(label) : "removed"];
}

function scoreCell(entry) {
  const { score } = standingOf(entry);
  const earlier = entries.score[entry] !== null && entries.score[entry] !== score ? [element("del", {}, signed(entries.score[entry])), " "] : [];
  return [...earlier, score === null ? "" : signed(score)];
}

const sourceAt = (entry) => (pendingAt(entry) ? "corrected" : entries.source[entry]);

function generalCell(entry) {
  if (entries.general[entry] === null) return "";
  const isInherited = entries.inherits_score[entry] || isUnattested(entry);
  return [element("small", {}, isInherited ? "inherited " : ""), signed(entries.general[entry])];
}

const entryColumns = [
  { title: "entry", cell: entryButton, value: (entry) => entries.word[entry] },
  { title: "label", cell: labelCell, value: (entry) => standingOf(entry).label ?? "" },
  { title: "score", kind: "number", cell: scoreCell, value: (entry) => standingOf(entry).score ?? 0 },
  ...(data.start ? [{ title: "before the build", kind: "number", cell: generalCell, value: (entry) => entries.general[entry] ?? 0 }] : []),
  { title: "posts", kind: "number", cell: (entry) => (entry < lexiconSize ? whole(entries.count[entry]) : ""), value: (entry) => entries.count[entry] },
  { title: "source", cell: sourceAt, value: sourceAt },
  { title: "worth checking", kind: "number", cell: (entry) => doubtAt(entry).toFixed(1), value: doubtAt },
];

function passesFilters() {
  const [label, source, pos] = ["label", "source", "pos"].map((name) => $(`filter-${name}`).value);
  const onlyChanged = $("filter-changed").checked;
  return (entry) =>
    (entry < lexiconSize || store.rows.has(keyAt(entry))) &&
    (!label || standingOf(entry).label === label) &&
    (!source || sourceAt(entry) === source) &&
    (!pos || entries.pos[entry] === pos) &&
    (!onlyChanged || entries.changed[entry] || pendingAt(entry));
}

// What the search would count as comes first, and is shown even if it is in no post.
function shownEntries() {
  const passes = passesFilters();
  const groups = search ? [search.whole, search.parts, search.holding] : [[], [], entries.word.map((_, entry) => entry)];
  const listed = new Set();
  const [exact, parts, others] = groups.map((group) => group.filter((entry) => passes(entry) && !listed.has(entry) && listed.add(entry)));
  const seen = others.filter((entry) => !isUnattested(entry) || pendingAt(entry));
  $("unseen-count").textContent = `Also the ${counted(others.length - seen.length, "entry", "entries")} in no post`;
  return [exact, parts, $("filter-unseen").checked ? others : seen];
}

const entryTable = pagedTable($("table"), entryColumns, shownEntries, { column: entryColumns.at(-1), direction: -1 });

function drawLacking() {
  const isEntry = (entry) => standingOf(entry).label && lowerAt(entry) === search.spelling.toLowerCase();
  $("lacking").hidden = !search?.spelling || search.whole.some(isEntry);
  if ($("lacking").hidden) return;
  const counts = [...search.whole, ...search.parts].some((entry) => standingOf(entry).label);
  const guess = search.isGuess ? " Similar spellings are listed. Scoring may read it as one of them; `connote review` can tell." : "";
  $("lacking-text").textContent = `It has no entry of its own${counts ? ", and counts as what is listed first" : ""}.${guess}`;
  $("add").textContent = `Add “${search.spelling}”`;
}

async function runSearch() {
  const text = $("search").value.trim();
  search = text ? searched(text) : null;
  if (search && isServed) {
    const matched = await ask("search", { text }).catch(() => null);
    if ($("search").value.trim() !== text) return;
    const whole = matched && entriesWhere((word) => word === matched.spelling.toLowerCase());
    search = { ...searched(text), ...(matched && { spelling: matched.spelling, whole, parts: matched.entries }) };
  } else if (search && !search.whole.length && !search.parts.length && !search.holding.length) {
    search.holding = similarSpellings(text);
    search.isGuess = search.holding.length > 0;
  }
  drawLacking();
  entryTable.refresh();
}

$("filter-unseen").parentNode.hidden = !hasPosts;
$("search").addEventListener("input", runSearch);
for (const name of ["label", "source", "pos", "changed", "unseen"]) $(`filter-${name}`).addEventListener("input", entryTable.refresh);
$("add").addEventListener("click", ({ target }) => openEntry(entryFor({ word: search.spelling, pos: "any" }), target));

// One entry, with the evidence for it.
const details = once(() => unpacked("details"));
const MOST_PHRASES = 12;

function sharesTable(title, note, values, write) {
  const total = values.reduce((sum, value) => sum + value);
  const rows = CLASSES.map((name, at) => {
    const bar = element("span", { class: `bar ${name}`, style: `width: ${(100 * values[at]) / total}%` });
    return element("tr", {}, element("td", {}, nameOf(name)), element("td", { class: "meter" }, bar), element("td", { class: "number" }, write(values[at])));
  });
  return element("div", {}, element("h3", {}, title), element("table", { class: "shares" }, ...rows), element("small", {}, note));
}

function sharesOf(entry) {
  const inherited = entries.inherits_shares[entry] ? `Inherited from ${data.start}, not from these posts.` : "How likely it is to be a word of each kind.";
  const tables = [sharesTable("Probabilities", inherited, CLASSES.map((name) => entries[name][entry]), (value) => value.toFixed(2))];
  const posts = CLASSES.map((name) => entries[`posts_${name}`]?.[entry] ?? 0);
  const scoring = posts[0] + posts[1] + posts[2];
  if (scoring) {
    const elsewhere = scoring < entries.count[entry] ? " In the others it is part of a phrase, or read in another way." : "";
    tables.unshift(sharesTable(`The ${counted(scoring, "post")} that it counts in`, `By their labels, or else by what they score without it.${elsewhere}`, posts, whole));
  }
  return element("div", { class: "sides" }, ...tables);
}

function originOf(entry) {
  if (entries.inherits_score[entry]) return `The score is inherited from ${data.start}: these posts didn't move it.`;
  if (entries.general[entry] === null) return "";
  const earlier = `By ${data.start}, it scores ${signed(entries.general[entry])}.`;
  return isUnattested(entry) ? `${earlier} No post holds it, so its score is inherited, and moved only along with entries like it.` : earlier;
}

function drawFacts(entry) {
  const [pending, isListed] = [pendingAt(entry), entry < lexiconSize];
  const written = ({ label, score }) => (label ? [labelOf(label), score === null ? ": it scores as its words do" : ` ${signed(score)}`] : ["removed"]);
  const before = isListed ? written({ label: entries.label[entry], score: entries.score[entry] }) : ["Not in the lexicon"];
  const facts = [entries.pos[entry] === "any" ? "" : `as ${entries.pos[entry]}`, `in ${counted(entries.count[entry], "post")}`, entries.source[entry]];
  const band = entries.band[entry] && `It ${entries.band[entry] > 0 ? "widens" : "narrows"} by ${Math.abs(entries.band[entry]).toFixed(2)} the band of scores in which a post is neutral.`;
  $("detail-facts").replaceChildren(
    element("p", { class: "standing" }, ...before, ...(pending ? [" → ", ...written(pending)] : []), element("span", { class: "quiet" }, isListed ? ` · ${facts.filter(Boolean).join(" · ")}` : "")),
    quiet([originOf(entry), data.contexts[entry], band].filter(Boolean).join(" ")),
  );
}

function seriesChart(differences, step) {
  const lines = differences.map((line, number) => {
    let total = 0;
    return { points: line.map((difference, x) => ({ x, y: (total += difference) * step })), dash: number ? "4 3" : "none" };
  });
  const values = lines.flatMap(({ points }) => points.map(({ y }) => y));
  const end = differences[0].length - 1;
  const caption = `How much more ${NAMES.positive} its posts were than the others: by counts (PMI-SO, solid) and by a classifier's weight (SGD-SO, dashed).`;
  const range = [Math.min(-0.5, ...values), Math.max(0.5, ...values)];
  return { name: "series", caption, lines, range, end, ticks: [0, end], writeX: (x) => (x ? "last post" : "first post"), writeY: (y) => signed(y, 1), height: 140 };
}

function evidenceOf(entry, drawn, { similar = {}, edges = {}, series = {}, seriesStep }) {
  const chip = (other, note) => element("span", {}, ...entryButton(other), " ", element("small", {}, note));
  const chips = (items) => (items?.length ? [element("div", { class: "chips" }, ...items)] : []);
  const scored = (others) => chips(others?.map((other) => chip(other, signed(standingOf(other).score ?? 0))));
  const holding = entriesWhere((word) => word.includes(" ") && ` ${word} `.includes(` ${lowerAt(entry)} `));
  const phrases = holding.filter((other) => other !== entry && standingOf(other).label).sort((a, b) => entries.count[b] - entries.count[a]);
  const sections = {
    "Posts, drawn at random": quotesOf(drawn, entry),
    [`Phrases that hold it${phrases.length > MOST_PHRASES ? `: the commonest of ${whole(phrases.length)}` : ""}`]: scored(phrases.slice(0, MOST_PHRASES)),
    "Similar words": scored(similar[entry]),
    "Neighbours in the graph": chips(edges[entry]?.map(([other, weight]) => chip(other, `edge ${signed(weight)}`))),
  };
  const shown = Object.entries(sections).flatMap(([title, nodes]) => (nodes.length ? [element("h3", {}, title), ...nodes] : []));
  const orientation = series[entry] && element("details", {}, element("summary", {}, "Orientation, post by post"), figureOf(seriesChart(series[entry], seriesStep)));
  return [...(entry < lexiconSize ? [sharesOf(entry)] : []), ...shown, orientation ?? ""];
}

const showDialog = modal($("detail"), {
  mayClose: async () => !(await saveEdit()),
  async onClose() {
    const [word, fault] = [entries.word[form.entry], await saveEdit()];
    if (fault) notify(`Your edit of “${word}” was not saved: ${fault}.`);
  },
  substitute: (opener) => form.openedIn.querySelector(`[data-entry="${opener.dataset.entry ?? form.entry}"]`) ?? $("search"),
});

async function openEntry(entry, opener) {
  if ($("detail").open && (await saveEdit())) return;
  const evidence = evidenceOf(entry, await excerpts(), await details());
  if (!$("detail").open) form.openedIn = opener.closest("section");
  $("detail-word").textContent = entries.word[entry];
  $("detail-evidence").replaceChildren(...evidence);
  drawFacts(entry);
  fillForm(entry);
  await showDialog(opener);
  labelField.focus();
  $("detail").scrollTop = 0;
}

document.addEventListener("click", ({ target }) => {
  if (target.dataset.entry) openEntry(Number(target.dataset.entry), target);
});

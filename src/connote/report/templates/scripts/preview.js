// What the corrections do to a sentence and to the labelled posts. The scores are `connote review`'s.

// Runs a job again whenever it is asked to, but one at a time, so that no older answer replaces a newer one.
function refreshing(into, job) {
  let [isRunning, isStale] = [false, false];
  return async () => {
    isStale = true;
    if (isRunning) return;
    isRunning = true;
    into.ariaBusy = "true";
    while (isStale) {
      isStale = false;
      into.replaceChildren(...(await job().catch((error) => [element("p", { class: "warning" }, `${error.message}.`)])));
    }
    isRunning = false;
    into.ariaBusy = "false";
  };
}

const explainSentence = refreshing($("explanation"), async () => {
  if (!$("sentence").value.trim()) return [];
  const { before, after } = await ask("explain", { text: $("sentence").value });
  const pieces = after.pieces.map(([text, value]) => (value ? element("span", { class: `part ${value > 0 ? "positive" : "negative"}` }, text) : text));
  const parts = after.parts.map(([word, pos, contribution, derivation]) => {
    const cells = [entryButton(entryFor({ word, pos })), [derivation]].map((cell) => element("td", {}, ...cell));
    return element("tr", {}, ...cells, element("td", { class: "number" }, signed(contribution)));
  });
  const head = element("tr", {}, element("th", {}, "entry"), element("th", {}, "its score, and what acts on it"), element("th", { class: "number" }, "adds"));
  const hasChanged = before.score !== after.score || before.label !== after.label;
  return [
    element("p", { class: "sentence", dir: "auto" }, ...pieces),
    element("p", { class: "standing" }, ...(after.label ? [labelOf(after.label), ` ${signed(after.score)}`] : [after.verdict])),
    hasChanged ? quiet(`Without your new corrections: ${nameOf(before.label) ?? "no label"}, ${signed(before.score)}.`) : "",
    parts.length ? element("table", {}, head, ...parts) : quiet("No entry adds to its score."),
    after.label ? quiet(`It takes a score of about ${after.band.toFixed(2)} to make it ${NAMES.positive}.`) : "",
  ];
});

const measurePosts = refreshing($("measured"), async () => {
  const { about, before, after, gain, mended, spoiled } = await ask("measure");
  if (!before) return [quiet(about)];
  const cell = (...children) => element("td", { class: "number" }, ...children);
  const figures = Object.entries({ auc: "AUC", macro_recall: "macro-recall" }).filter(([name]) => before[name] !== null);
  const rows = figures.map(([name, title]) => {
    const interval = element("small", {}, gain[name] ? gain[`${name}_interval`].map((end) => signed(end, 4)).join(" to ") : "");
    return element("tr", {}, element("td", {}, title), cell(before[name].toFixed(4)), cell(after[name].toFixed(4)), cell(signed(gain[name], 4), element("br"), interval));
  });
  const head = element("tr", {}, ...["", "as it is", "corrected", "change, 95% interval"].map((title) => element("th", { class: "number interval" }, title)));
  return [
    element("p", {}, about),
    element("table", {}, head, ...rows),
    element("p", {}, `With your new corrections, ${counted(mended, "post")} gained the right label, and ${whole(spoiled)} lost it.`),
    quiet(`AUC is the chance that a post labelled ${NAMES.positive} outscores one labelled ${NAMES.negative}. Macro-recall is the share of each class that gets its label, averaged. `,
      "Corrections that you choose by these posts look better on them than they are."),
  ];
});

$("preview").hidden = !isServed;
$("needs-command").hidden = isServed;
$("sentence").addEventListener("input", explainSentence);

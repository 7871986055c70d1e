// The lexicon's entries, each known by its number, and what the corrections make of them.
// Here and in the later scripts, `store` is the one of stores.js that lexicon.js opens.
const data = await unpacked("data");
const entries = data.columns;
const lexiconSize = entries.word.length; // the later ones are words that only a correction names
const isServed = "served" in document.querySelector("main").dataset && location.protocol === "http:";

const keyOf = ({ word, pos }) => `${word}\t${pos}`;
const keyAt = (entry) => keyOf({ word: entries.word[entry], pos: entries.pos[entry] });
const byKey = (rows) => new Map(rows.map((row) => [keyOf(row), row]));
const entryNumbers = once(() => new Map(entries.word.map((_, entry) => [keyAt(entry), entry])));
const builtIn = byKey(data.corrections);

// The entry with this word and part of speech. One that the lexicon lacks is added, with no label.
function entryFor({ word, pos }) {
  const key = keyOf({ word, pos });
  if (!entryNumbers().has(key)) {
    entryNumbers().set(key, entries.word.length);
    const blank = { word, pos, label: null, score: null, general: null, source: "corrected" };
    for (const [name, column] of Object.entries(entries)) column.push(name in blank ? blank[name] : 0);
  }
  return entryNumbers().get(key);
}

// As corrections, whatever notes stand beside them.
const MAIN_COLUMNS = ["word", "pos", "label", "score"];
const areSame = (row, other) => [...MAIN_COLUMNS, ...data.contextColumns].every((name) => (row?.[name] ?? null) === (other?.[name] ?? null));

// What a label alone gives: a plain word's score, unless the entry has a stronger one that agrees.
function scoreForLabel(label, score) {
  const sign = CLASSES.indexOf(label) - 1;
  return sign * score >= data.plainWord ? score : sign * data.plainWord;
}

// The `label` and `score` that an entry has with a correction. Both are null if it is removed.
function correctedTo(entry, row) {
  if (row.label === "remove") return { label: null, score: null };
  if (row.label === "unchanged") return { label: entries.label[entry] ?? "neutral", score: entries.score[entry] ?? 0 };
  return { label: row.label, score: row.score ?? scoreForLabel(row.label, entries.score[entry]) };
}

// The same for the corrections that the lexicon doesn't have yet, or undefined if they leave it alone.
function pendingAt(entry) {
  if (store.changed) return store.changed.get(keyAt(entry));
  const keys = [keyAt(entry), keyOf({ word: entries.word[entry], pos: "any" })];
  const row = keys.map((key) => store.rows.get(key)).find(Boolean);
  return row && !areSame(row, builtIn.get(keyOf(row))) ? correctedTo(entry, row) : undefined;
}

const hasPosts = entries.count.some(Boolean);
const isUnattested = (entry) => hasPosts && !entries.count[entry] && entries.source[entry] !== "corrected";
const standingOf = (entry) => pendingAt(entry) ?? { label: entries.label[entry], score: entries.score[entry] };

function entryButton(entry) {
  const button = element("button", { class: "word", dir: "auto", "data-entry": entry }, entries.word[entry]);
  return entries.pos[entry] === "any" ? [button] : [button, " ", element("small", {}, entries.pos[entry])];
}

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

const AS_ITS_WORDS = "unchanged"; // the label of a new shifter, which keeps what its words score

// The `label` and `score` that an entry has with a correction. Both are null if it is removed.
function correctedTo(entry, row) {
  if (row.label === "remove") return { label: null, score: null };
  if (row.label === "unchanged") return { label: entries.label[entry] ?? AS_ITS_WORDS, score: entries.score[entry] };
  return { label: row.label, score: row.score ?? scoreForLabel(row.label, entries.score[entry]) };
}

// The same for the corrections that the lexicon doesn't have yet, or undefined if they leave it alone.
function pendingAt(entry) {
  if (store.changed) return store.changed.get(keyAt(entry));
  const keys = [keyAt(entry), keyOf({ word: entries.word[entry], pos: "any" })];
  const row = keys.map((key) => store.rows.get(key)).find(Boolean);
  if (row) return isPending(row) ? correctedTo(entry, row) : undefined;
  return swept.has(entry) ? { label: null, score: null } : undefined;
}

const isPending = (row) => !areSame(row, builtIn.get(keyOf(row)));
const holders = new Map(); // by word, since the search takes a pass over all entries
let swept = new Set();

// The phrases, hashtags and possessives that a correction removes, as `without_stale` in corrections.py does.
function removedBy(row) {
  const isSpared = (entry) => entries.source[entry] === "corrected" || (!entries.score[entry] && (entries.shifter[entry] || !entries.band[entry]));
  const holds = (word) => word !== row.word && ` ${word.replace(/(^| )[#$]/g, " ").replace(/'s\b/g, " ")} `.includes(` ${row.word} `);
  if (!holders.has(row.word)) holders.set(row.word, entriesWhere((word) => word.includes(row.word) && holds(word)));
  return isPending(row) ? holders.get(row.word).filter((entry) => entry < lexiconSize && !isSpared(entry) && !store.rows.has(keyAt(entry))) : [];
}

function aboutRemovals(row) {
  const commonest = removedBy(row).sort((a, b) => entries.count[b] - entries.count[a]).map((entry) => entries.word[entry]);
  const some = commonest.slice(0, 5).join(", ") + (commonest.length > 5 ? ", …" : "");
  return commonest.length ? `It also removes ${counted(commonest.length, "entry", "entries")} that would hide it: ${some}` : "";
}

const hasPosts = entries.count.some(Boolean);
const isUnattested = (entry) => hasPosts && !entries.count[entry] && entries.source[entry] !== "corrected";
const standingOf = (entry) => pendingAt(entry) ?? { label: entries.label[entry], score: entries.score[entry] };

function entryButton(entry) {
  const button = element("button", { class: "word", dir: "auto", "data-entry": entry }, entries.word[entry]);
  return entries.pos[entry] === "any" ? [button] : [button, " ", element("small", {}, entries.pos[entry])];
}

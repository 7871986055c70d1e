// From what someone typed to the entries that it would count as. This follows the tokenizer's spelling and the
// language's table of forms. A served page also asks the matcher, which reads misspellings and joined hashtags too.
const { forms, letters, characters } = data.spellings;
const PIECES = /[#$]?[\p{L}\p{N}][\p{L}\p{N}\p{M}'-]*|\p{Extended_Pictographic}(?:\u200d\p{Extended_Pictographic})*/gu;
const STRETCH = /(\D)\1\1+/gu;
const SHORTEST_STEM = 4; // letters that a similar spelling must share

function folded(text) {
  const lower = [...text.normalize("NFC")].map((letter) => characters[letter] ?? letter).join("").toLowerCase();
  const bare = lower.replace(/[’‘ʼ`´]/g, "'").replaceAll("ß", "ss").replace(/\ufe0f|(?<=\S)\p{Emoji_Modifier}/gu, "");
  return [...bare].map((letter) => letters[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}

// `forms` has a line for each lemma, with a tab on both sides of each of its forms.
function lemmaOf(word) {
  const at = forms.indexOf(`\t${word}\t`);
  const start = forms.lastIndexOf("\n", at) + 1;
  return at < 0 ? word : forms.slice(start, forms.indexOf("\t", start));
}

const skeletonOf = (word) => word.replace(/(\D)\1+/gu, "$1");
const spellingOf = (text) => folded(text).replace(STRETCH, "$1$1").split(" ").map(lemmaOf).join(" ");
const lowerWords = [];
const lowerAt = (entry) => (lowerWords[entry] ??= entries.word[entry].toLowerCase());
const entriesWhere = (isWanted) => entries.word.map((_, entry) => entry).filter((entry) => isWanted(lowerAt(entry)));

// The entries for one word or phrase, by the first way of reading it that finds any.
function entriesFor(text) {
  const [spelling, bare] = [spellingOf(text), spellingOf(text.replace(/^#/, ""))];
  const skeleton = text.search(STRETCH) >= 0 && skeletonOf(bare);
  const lemma = skeleton && lemmaOf(skeleton);
  const readings = [
    (word) => word === spelling || word === text,
    (word) => word === bare,
    (word) => skeleton && (word === lemma || (word[0] === skeleton[0] && skeletonOf(word) === skeleton)),
    (word) => word.endsWith("*") && /^\p{L}/u.test(word) && bare.startsWith(word.slice(0, -1)),
  ];
  for (const reading of readings) {
    const found = entriesWhere(reading);
    if (found.length) return found;
  }
  return [];
}

// `whole` is the entry for all of it, `parts` are those of its words, and `holding` are the entries with it inside.
function searched(text) {
  const [query, spelling] = [folded(text), spellingOf(text)];
  const pieces = [...new Set([...query.matchAll(PIECES)].map(([piece]) => piece))].filter((piece) => piece !== query);
  const found = { spelling, whole: entriesFor(query), holding: entriesWhere((word) => word.includes(query) || word.includes(spelling)) };
  return { ...found, parts: found.whole.length ? [] : pieces.flatMap(entriesFor) };
}

// The single words that share the longest start with it, as a misspelling or an unlisted form does.
function similarSpellings(text) {
  const query = folded(text);
  for (let size = query.length - 1; size >= Math.max(SHORTEST_STEM, query.length / 2); size--) {
    const found = entriesWhere((word) => word.startsWith(query.slice(0, size)) && !word.includes(" "));
    if (found.length) return found;
  }
  return [];
}

// From what someone typed to the entries that it would count as. This follows the tokenizer's spelling and the
// language's table of forms. A served page also asks the matcher, which reads misspellings and joined hashtags too.
const { forms, stems, endings, letters, characters } = data.spellings;
const PIECES = /[#$]?[\p{L}\p{N}][\p{L}\p{N}\p{M}'-]*|\p{Extended_Pictographic}(?:\u200d\p{Extended_Pictographic})*/gu;
const STRETCH = /(\D)\1\1+/gu;
const SHORTEST_STEM = 4; // letters that a similar spelling must share
const SHORTEST_PIECE = 5; // bytes: five Latin letters, three Arabic ones or two Korean ones
const LONGEST_WORD = 30; // letters that are searched for pieces

function folded(text) {
  const lower = [...text.normalize("NFC")].map((letter) => characters[letter] ?? letter).join("").toLowerCase();
  const bare = lower.replace(/[’‘ʼ`´]/g, "'").replaceAll("ß", "ss").replace(/\ufe0f|(?<=\S)\p{Emoji_Modifier}/gu, "");
  return [...bare].map((letter) => letters[letter] ?? letter).join("").replace(/\s+/g, " ").trim();
}

// `lines` are what `_by_lemma` in entry_columns.py gives.
function lemmaIn(lines, form) {
  const at = lines.indexOf(`\t${form}\t`);
  const start = lines.lastIndexOf("\n", at) + 1;
  return at < 0 ? null : lines.slice(start, lines.indexOf("\t", start));
}

// A regular form isn't listed: it is a stem and an ending.
function lemmaOf(word) {
  const stemsOfIt = endings.filter((ending) => word.endsWith(ending)).map((ending) => word.slice(0, -ending.length));
  const longestFirst = stemsOfIt.sort((a, b) => b.length - a.length);
  return lemmaIn(forms, word) ?? longestFirst.map((stem) => lemmaIn(stems, stem)).find(Boolean) ?? word;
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

// The entries for a word's pieces, as in a compound or in a script without blanks.
function entriesInside(query) {
  const letters = [...query].slice(0, LONGEST_WORD);
  const pieces = letters.flatMap((_, start) => letters.slice(start).map((_, more) => letters.slice(start, start + more + 1).join("")));
  const longEnough = pieces.filter((piece) => new TextEncoder().encode(piece).length >= SHORTEST_PIECE);
  const words = new Set(longEnough.flatMap((piece) => (lemmaIn(stems, piece) ?? lemmaIn(forms, piece) ?? piece).split(" ")));
  return entriesWhere((word) => words.has(word));
}

// The single words that share the longest start with it, as a misspelling or an unlisted form does.
function entriesStartingLike(query) {
  for (let size = query.length - 1; size >= Math.max(SHORTEST_STEM, query.length / 2); size--) {
    const found = entriesWhere((word) => word.startsWith(query.slice(0, size)) && !word.includes(" "));
    if (found.length) return found;
  }
  return [];
}

const similarSpellings = (text) => [...entriesInside(folded(text)), ...entriesStartingLike(folded(text))];

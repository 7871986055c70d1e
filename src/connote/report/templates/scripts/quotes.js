// The excerpts are the largest part of a page, so they are unpacked when they are first needed.
const excerpts = once(() => unpacked("excerpts"));
const GIVEN_BY = { column: "by your label", teacher: "by the teacher", emoticons: "by its emoticon", transfer: "guessed, not labelled", "seed words": "guessed from its seed words" };

// `drawn` is what `quoted` in examples.py gives.
function quotesOf(drawn, item) {
  const { columns, origins } = drawn ?? { columns: { item: [] } };
  const quotes = [];
  for (let at = columns.item.indexOf(item); columns.item[at] === item; at++) {
    const givenBy = GIVEN_BY[origins[columns.origin[at]]];
    const label = givenBy ? [labelOf(CLASSES[columns.label[at]]), ` ${givenBy}`] : ["no label"];
    const date = columns.time ? ` · ${new Date(1000 * columns.time[at]).toISOString().slice(0, 10)}` : "";
    const marked = columns.marked[at] && element("mark", {}, columns.marked[at]);
    const text = element("p", { dir: "auto" }, columns.before[at], marked, columns.after[at]);
    quotes.push(element("blockquote", {}, text, element("small", {}, ...label, date)));
  }
  return quotes;
}

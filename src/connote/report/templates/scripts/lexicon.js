// Draw everything that depends on the corrections, now and whenever they change.
function drawAll() {
  const size = entries.word.length;
  swept = new Set([...store.rows.values()].flatMap(removedBy));
  drawCorrections();
  const isAdded = size < entries.word.length || (search && !search.whole.length);
  // Otherwise the table keeps its rows and its page, so that the user keeps their place.
  if (isAdded) runSearch();
  else entryTable.draw();
  drawLacking();
  if ($("detail").open) drawFacts(form.entry);
  if (isServed) {
    explainSentence();
    measurePosts();
  }
}

const store = (isServed ? fileStore : browserStore)(drawAll);
await store.refresh().catch((error) => notify(`The corrections can't be read: ${error.message}.`));
await runSearch();

// All the corrections in one place: the build's own, the new ones, and those of the build that were undone.

function notify(message) {
  $("notice").firstChild.textContent = message;
  $("notice").hidden = false;
}

// Back to what the build had or, if it is the build's own, to no correction.
function undo(key) {
  const [row, earlier] = [store.rows.get(key), builtIn.get(key)];
  return earlier && !areSame(row, earlier) ? store.change([earlier], []) : store.change([], [row]);
}

function inWords(row) {
  const { label, score } = correctedTo(entryFor(row), row);
  const scored = row.label === "unchanged" ? [] : label ? [labelOf(label), ` ${signed(score)}`] : ["removed"];
  const others = Object.entries(row).filter(([name]) => !MAIN_COLUMNS.includes(name)).map(([name, cell]) => `${name}: ${cell}`);
  return [...scored, " ", element("small", {}, [...others, aboutRemovals(row)].filter(Boolean).join(", "))];
}

function listedRow(key) {
  const [row, earlier] = [store.rows.get(key), builtIn.get(key)];
  const state = !row ? "undone; the lexicon still has it" : !earlier ? "new" : areSame(row, earlier) ? "in the lexicon" : "changed";
  const action = row ? "Undo" : "Restore";
  const button = element("button", { "data-undo": key, "aria-label": `${action} ${(row ?? earlier).word}` }, action);
  const cells = [entryButton(entryFor(row ?? earlier)), inWords(row ?? earlier), [state], [button]];
  return element("tr", { class: row ? "" : "faint" }, ...cells.map((cell) => element("td", {}, ...cell)));
}

function drawCorrections() {
  const keys = [...new Set([...store.rows.keys(), ...builtIn.keys()])];
  const isAsBuilt = (key) => areSame(store.rows.get(key), builtIn.get(key));
  const rows = [...keys.filter((key) => !isAsBuilt(key)).sort(), ...keys.filter(isAsBuilt).sort()].map(listedRow);
  $("correction-list").tBodies[0].replaceChildren(...rows);
  $("correction-list").hidden = !rows.length;
  $("correction-count").textContent = store.rows.size || "";
  $("download").disabled = !rows.length;
  $("kept").replaceChildren(rows.length ? "" : "There are none yet. ", ...store.describe());

  const orphans = store.orphans();
  $("orphans").hidden = !orphans.length;
  $("orphans").firstChild.textContent = `An earlier page in this file, about other posts, had corrections that were never downloaded: ${orphans.map(({ word }) => word).join(", ")}.`;
}

async function load(file) {
  try {
    const rows = await rowsInFile(file);
    const replaced = rows.filter((row) => store.rows.has(keyOf(row)) && !areSame(row, store.rows.get(keyOf(row)))).map(({ word }) => word);
    await store.change(rows, []);
    const instead = replaced.length ? ` They replace what was here for ${replaced.join(", ")}.` : "";
    $("load-status").textContent = `Loaded ${counted(rows.length, "correction")} from ${file.name}.${instead}`;
  } catch (error) {
    $("load-status").textContent = `Nothing was loaded from ${file.name}: ${error.message}.`;
  }
}

$("correction-list").addEventListener("click", async ({ target }) => {
  if (!target.dataset.undo) return;
  const place = target.closest("tr").sectionRowIndex;
  await undo(target.dataset.undo).catch((error) => notify(`Not undone: ${error.message}.`));
  const buttons = $("correction-list").querySelectorAll("[data-undo]");
  (buttons[Math.min(place, buttons.length - 1)] ?? $("load")).focus();
});
$("download").addEventListener("click", () => {
  const undone = [...builtIn.values()].filter((row) => !store.rows.has(keyOf(row))).map(({ word, pos }) => ({ word, pos, label: "unchanged" }));
  saveFile("corrections.csv", "text/csv", asCsv([...store.rows.values(), ...undone]));
  store.markDownloaded();
});
$("load").addEventListener("click", () => $("load-file").click());
$("load-file").addEventListener("change", async ({ target }) => {
  if (target.files.length) await load(target.files[0]);
  target.value = ""; // so that the same file can be chosen again
});
$("orphans").lastChild.addEventListener("click", () => store.change(store.orphans(), []));
$("notice").lastChild.addEventListener("click", () => ($("notice").hidden = true));

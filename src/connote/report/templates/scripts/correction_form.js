// The form in an entry's dialog. An edit is saved by its button, and by leaving the entry in any way.
const form = { entry: null, isEdited: false, chosenLabel: null };
const [labelField, scoreField, shifterField] = ["new-label", "new-score", "new-shifter"].map($);

function say(message, isFault = false) {
  $("correction-status").textContent = message;
  $("correction-status").classList.toggle("negative", isFault);
}

// The correction that the fields make, or null if they change nothing. Cells that have no field are kept.
function typedRow() {
  const [word, pos, label] = [entries.word[form.entry], entries.pos[form.entry], labelField.value];
  const { score: _, shifter: __, ...row } = { ...store.rows.get(keyAt(form.entry)), word, pos, label };
  if (label === "remove") return Object.fromEntries(Object.entries(row).filter(([name]) => !data.contextColumns.includes(name)));
  if (numberIn(scoreField.value) !== null) row.score = numberIn(scoreField.value);
  if (shifterField.value) row.shifter = shifterField.value;
  return label === "unchanged" && !("score" in row) && !data.contextColumns.some((name) => name in row) ? null : row;
}

function drawFields() {
  const label = labelField.value;
  shifterField.disabled = scoreField.disabled = label === "remove";
  const { score } = correctedTo(form.entry, { label });
  scoreField.placeholder = score === null ? "" : signed(score);
  $("undo").textContent = form.isEdited ? "Discard the edit" : "Undo";
  $("undo").disabled = !form.isEdited && !store.rows.has(keyAt(form.entry));
}

function fillForm(entry) {
  const row = store.rows.get(keyAt(entry));
  Object.assign(form, { entry, isEdited: false, chosenLabel: row?.label });
  [labelField.value, scoreField.value, shifterField.value] = [row?.label ?? "unchanged", row?.score ?? "", row?.shifter ?? ""];
  drawFields();
  say(!row ? "" : areSame(row, builtIn.get(keyAt(entry))) ? "The lexicon was built with this correction." : `Saved among your corrections. ${aboutRemovals(row)}`);
}

function markEdited() {
  const row = typedRow();
  const fault = row && faultOf(row);
  form.isEdited = true;
  drawFields();
  say(fault ? `Not saved: ${fault}.` : "Not saved yet.", Boolean(fault));
}

// Gives the reason if the edit can't be saved.
async function saveEdit() {
  if (!form.isEdited) return "";
  const [entry, row, earlier] = [form.entry, typedRow(), store.rows.get(keyAt(form.entry))];
  try {
    if (row && faultOf(row)) throw new Error(faultOf(row));
    await store.change(row ? [row] : [], row || !earlier ? [] : [earlier]);
  } catch (error) {
    say(`Not saved: ${error.message}.`, true);
    return error.message;
  }
  if (form.entry === entry && areSame(row, typedRow())) fillForm(entry);
  return "";
}

// The label and the score can't disagree: the one that was changed last leads.
labelField.addEventListener("input", () => {
  form.chosenLabel = labelField.value;
  const sign = { positive: 1, negative: -1 }[labelField.value];
  if (!(sign * numberIn(scoreField.value) > 0)) scoreField.value = "";
  markEdited();
});
scoreField.addEventListener("input", () => {
  const score = numberIn(scoreField.value);
  const mayStayNeutral = form.chosenLabel === "neutral" && Math.abs(score) < data.leaning;
  if (Number.isFinite(score)) labelField.value = mayStayNeutral ? "neutral" : CLASSES[1 + Math.sign(score)];
  else labelField.value = form.chosenLabel ?? "unchanged";
  markEdited();
});
shifterField.addEventListener("input", markEdited);
$("correction").addEventListener("submit", (event) => {
  event.preventDefault();
  if (!form.isEdited && !typedRow()) say("Choose a label, or type a score.");
  saveEdit();
});
$("undo").addEventListener("click", async () => {
  try {
    if (!form.isEdited) await undo(keyAt(form.entry));
    fillForm(form.entry);
  } catch (error) {
    say(`Not undone: ${error.message}.`, true);
  }
  labelField.focus();
});
window.addEventListener("pagehide", () => $("detail").open && saveEdit());

// Corrections to a CSV file and back, and the checks that each must pass. A served page lets connote read the file.
const FORMULA = /^(?='*\s*[=+\-@\t\r])/;
const unescaped = (cell) => (cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell);
const TOKENS = /[#$]?[\p{L}\p{N}][\p{L}\p{N}\p{M}'’-]*|[.,!?]+|\p{Extended_Pictographic}|[^\s\p{L}\p{N}]+/gu;
const LINK = /(^|\W)@\w|:\/\/|[\p{L}\p{N}][.@]\p{L}{2}/u;
const LARGEST_FILE = 10 << 20; // bytes

// A number as people type it, null for a blank, or NaN.
function numberIn(text) {
  const plain = text.trim().replace("−", "-").replace(",", ".");
  return plain === "" ? null : /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain) ? Number(plain) : NaN;
}

// Why a correction can't be taken, or nothing.
function faultOf({ word, pos, label, score = null, shifter = "none" }) {
  const isNew = !(entryNumbers().get(keyOf({ word, pos })) < lexiconSize);
  if (isNew && word.match(TOKENS)?.length > data.longestPhrase) return `an entry has at most ${data.longestPhrase} words and signs`;
  if (isNew && LINK.test(word)) return "a mention or a link never gets a score";
  if (!Object.values(data.tagNames).includes(pos)) return `“${pos}” is no part of speech`;
  if (shifter !== "none" && !data.kinds.includes(shifter)) return `“${shifter}” is no kind of shifter`;
  if (score === null) return "";
  if (Number.isNaN(score)) return "the score must be a number";
  if (Math.abs(score) > data.largestScore) return `the score must be from −${data.largestScore} to ${data.largestScore}`;
  if ((CLASSES.indexOf(label) - 1) * score < 0) return `an entry that is ${nameOf(label)} can't score ${signed(score)}`;
  return "";
}

function asCsv(rows) {
  // An apostrophe keeps a spreadsheet from running an entry such as =) or -_-. connote takes it off again.
  const cell = (value) => (typeof value === "string" ? `"${value.replace(FORMULA, "'").replaceAll('"', '""')}"` : (value ?? ""));
  const columns = [...new Set([...MAIN_COLUMNS, ...rows.flatMap(Object.keys)])];
  const lines = [columns, ...rows.map((row) => columns.map((name) => (name === "label" ? nameOf(row.label) : row[name])))];
  return "\ufeff" + lines.map((cells) => cells.map(cell).join(",") + "\r\n").join("");
}

function cellsIn(text) {
  const separator = text.match(/^[^\r\n]*?([,;\t])/)?.[1] ?? ",";
  const pattern = new RegExp(`(?:"((?:[^"]|"")*)"|([^${separator}\\r\\n]*))(${separator}|\\r\\n?|\\n|$)`, "gy");
  const lines = [[]];
  for (const [, quoted, bare, end] of text.matchAll(pattern)) {
    lines.at(-1).push(unescaped(quoted?.replaceAll('""', '"') ?? bare).trim());
    if (end !== separator) lines.push([]);
  }
  return lines.filter((cells) => cells.some(Boolean));
}

function rowFrom({ word, pos = "any", label = "", score = "", ...others }) {
  const typed = label.toLowerCase().replaceAll("_", " ");
  const isKind = !(typed in data.labelNames) && (typed === "none" || data.kinds.includes(typed));
  const row = { word: spelledAsEntry(word), pos: data.tagNames[pos.toLowerCase()] ?? pos, ...others, ...(isKind && { shifter: typed }) };
  if (row.shifter) row.shifter = row.shifter.toLowerCase();
  for (const name of data.contextNumbers.filter((name) => name in row)) row[name] = numberIn(row[name]);
  const isNumber = Number.isFinite(numberIn(typed));
  row.score = numberIn(score || (isNumber ? typed : ""));

  if (["remove", "delete"].includes(typed)) return { word: row.word, pos: row.pos, label: "remove" };
  if (typed && !isKind && !isNumber && typed !== "unchanged") row.label = data.labelNames[typed];
  else if (row.score !== null) row.label = CLASSES[1 + Math.sign(row.score)] ?? "neutral";
  else if (data.contextColumns.some((name) => name in row)) row.label = "unchanged";
  else if (typed === "unchanged") return null;
  if (row.label === "neutral" && Math.abs(row.score) >= data.leaning) row.score = 0;

  const isUnreadable = data.contextNumbers.some((name) => Number.isNaN(row[name]));
  const fault = !row.label ? `its label is “${label}”; use ${Object.values(NAMES).join(", ")} or remove` : isUnreadable ? "a number can't be read" : faultOf(row);
  if (fault) throw new Error(`“${word}”: ${fault}`);
  if (row.score === null) delete row.score;
  return row;
}

function spelledAsEntry(typed) {
  if (entryNumbers().has(keyOf({ word: typed, pos: "any" }))) return typed;
  const spelling = spellingOf(typed);
  return [spelling, spelling.toUpperCase()].find((word) => entryNumbers().has(keyOf({ word, pos: "any" }))) ?? spelling;
}

function rowsInCsv(bytes) {
  const advice = "save it as CSV in UTF-8, or load it under `connote review`, which reads more kinds of file";
  let text;
  try {
    text = new TextDecoder(bytes[0] === 0xff ? "utf-16le" : "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`it isn't text in UTF-8; ${advice}`);
  }
  const [header = [], ...lines] = cellsIn(text);
  const names = header.map((name) => data.columnNames[name.toLowerCase()] ?? name);
  if (!names.includes("word") || names.includes("remove")) throw new Error(`its first line must name the columns word, and label or score; ${advice}`);
  const rows = lines.map((cells) => Object.fromEntries(names.map((name, at) => [name, cells[at]]).filter(([name, cell]) => name && cell)));
  return merged(rows.filter(({ word }) => word).map(rowFrom).filter(Boolean));
}

// As `merged` in correction_files.py does it.
function merged(rows) {
  const latest = new Map();
  for (const row of rows) {
    const { label, score, ...earlier } = (row.label !== "remove" && latest.get(keyOf(row))) || {};
    const rescoring = row.label === "unchanged" && label ? { label, ...(score !== undefined && { score }) } : {};
    latest.set(keyOf(row), { ...earlier, ...row, ...rescoring });
  }
  return [...latest.values()];
}

async function rowsInFile(file) {
  if (file.size > LARGEST_FILE) throw new Error(`it is over the limit of ${LARGEST_FILE >> 20} MB`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  if (!isServed) return rowsInCsv(bytes);
  return ask("parse", { content: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) });
}

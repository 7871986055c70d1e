const REACH = 24; // pixels
const examples = JSON.parse(document.getElementById("data").textContent);
const dialog = document.querySelector("dialog");
const headings = [...document.querySelectorAll("th")].map((cell) => cell.textContent);

// Posts are only ever added as text.
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function describe(row) {
  const [first, ...cells] = document.getElementById(`row-${row}`).cells;
  const facts = cells.filter((cell) => cell.firstChild).map((cell) => {
    const interval = cell.querySelector("small");
    return `${headings[cell.cellIndex]} ${cell.firstChild.textContent}${interval ? ` (${interval.textContent})` : ""}`;
  });
  return [first.firstChild.textContent, facts.join(" · ")];
}

function section(row) {
  const [name, facts] = describe(row);
  const shown = [element("h2", name), element("small", facts)];
  let last;
  for (const [heading, before, marked, after] of examples[row] ?? []) {
    if (heading !== last) shown.push(element("h3", (last = heading)));
    shown.push(element("blockquote", before, marked && element("mark", marked), after));
    shown.at(-1).dir = "auto";
  }
  return last === undefined ? [...shown, element("p", "There are no examples.")] : shown;
}

function show(rows) {
  document.getElementById("examples").replaceChildren(...rows.flatMap(section));
  dialog.showModal();
}

// Points may overlap, so the nearest one is meant.
function nearest(plot, { clientX, clientY }) {
  const box = plot.getBoundingClientRect();
  let [best, least] = [null, REACH];
  for (const spot of plot.querySelectorAll(".spot")) {
    const across = box.left + (box.width * parseFloat(spot.style.left)) / 100 - clientX;
    const down = box.top + (box.height * parseFloat(spot.style.top)) / 100 - clientY;
    if (Math.hypot(across, down) < least) [best, least] = [spot, Math.hypot(across, down)];
  }
  return best;
}

for (const plot of document.querySelectorAll(".plot")) {
  const unmark = () => plot.querySelector(".near")?.classList.remove("near");
  const rowsAt = (event) => nearest(plot, event)?.dataset.rows.split(" ") ?? [];
  plot.addEventListener("mouseleave", unmark);
  plot.addEventListener("mousemove", (event) => {
    unmark();
    nearest(plot, event)?.classList.add("near");
    plot.title = rowsAt(event).flatMap(describe).join("\n");
  });
  plot.addEventListener("click", (event) => rowsAt(event).length && show(rowsAt(event)));
}
document.addEventListener("click", ({ target }) => {
  if (target.dataset.row) show([target.dataset.row]);
});
document.getElementById("copy").addEventListener("click", async ({ target }) => {
  const paragraph = document.getElementById("paragraph");
  getSelection().selectAllChildren(paragraph);
  try {
    await navigator.clipboard.writeText(paragraph.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected: copy it with the keyboard";
  }
});

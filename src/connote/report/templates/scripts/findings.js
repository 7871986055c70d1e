const REACH = 24; // pixels
const excerpts = once(() => unpacked("excerpts"));
const showDialog = modal($("detail"));
const headings = [...document.querySelectorAll("th")].map((cell) => cell.textContent);

function describe(row) {
  const [first, ...cells] = $(`row-${row}`).cells;
  const facts = cells.filter((cell) => cell.firstChild).map((cell) => {
    const interval = cell.querySelector("small");
    return `${headings[cell.cellIndex]} ${cell.firstChild.textContent}${interval ? ` (${interval.textContent})` : ""}`;
  });
  return [first.firstChild.textContent, facts.join(" · ")];
}

function section(row, examples) {
  const [name, facts] = describe(row);
  const shown = [element("h2", {}, name), element("small", {}, facts)];
  let last;
  for (const [heading, before, marked, after] of examples?.[row] ?? []) {
    if (heading !== last) shown.push(element("h3", {}, (last = heading)));
    shown.push(element("blockquote", { dir: "auto" }, before, marked && element("mark", {}, marked), after));
  }
  return last === undefined ? [...shown, quiet(examples ? "There are no examples." : "This page quotes no post.")] : shown;
}

async function show(rows, opener) {
  const examples = await excerpts();
  $("examples").replaceChildren(...rows.flatMap((row) => section(row, examples)));
  await showDialog(opener);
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
  plot.addEventListener("click", (event) => rowsAt(event).length && show(rowsAt(event), plot.closest("figure").querySelector("a")));
}
document.addEventListener("click", ({ target }) => {
  if (target.dataset.row) show([target.dataset.row], target);
});
$("copy").addEventListener("click", async ({ target }) => {
  const paragraph = $("paragraph");
  getSelection().selectAllChildren(paragraph);
  try {
    await navigator.clipboard.writeText(paragraph.textContent);
    target.textContent = "Copied";
  } catch {
    target.textContent = "Selected: copy it with the keyboard";
  }
});

const PAGE = 25; // rows

// A sortable table with pages, in the markup of `paged_table`. A row is known by its number.
// A column has a `title`, a `cell(row)`, perhaps a `kind` for the style sheet, and a `value(row)` if it can be sorted.
// `rows()` gives those to show, as groups that each keep their place: the sort order holds within a group.
function pagedTable(root, columns, rows, firstSort) {
  const [head, body, status, previous, next] = ["thead", "tbody", ".status", ".previous", ".next"].map((part) => root.querySelector(part));
  let [shown, first, sortedBy, direction] = [[], 0, firstSort.column, firstSort.direction];

  function rowOf(row) {
    const cells = columns.map(({ title, cell, kind = "" }) => element("td", { class: kind, "data-title": title }, ...[cell(row)].flat()));
    return element("tr", {}, ...cells);
  }

  function draw() {
    const page = shown.slice(first, first + PAGE);
    body.replaceChildren(...page.map(rowOf));
    status.textContent = page.length ? `${whole(first + 1)} to ${whole(first + page.length)} of ${whole(shown.length)}` : "Nothing matches.";
    previous.disabled = first === 0;
    next.disabled = first + PAGE >= shown.length;
    columns.forEach((column, at) => {
      head.rows[0].cells[at].ariaSort = column === sortedBy ? (direction > 0 ? "ascending" : "descending") : null;
    });
  }

  function sorted(group) {
    const keyed = group.map((row) => [sortedBy.value(row), row]);
    return keyed.sort(([a], [b]) => direction * (a < b ? -1 : a > b)).map(([, row]) => row);
  }

  function refresh() {
    [shown, first] = [rows().flatMap(sorted), 0];
    draw();
  }

  function headingOf(column) {
    const heading = element("th", { class: column.kind ?? "" }, column.value ? element("button", {}, column.title) : element("span", {}, column.title));
    heading.querySelector("button")?.addEventListener("click", () => {
      direction = column === sortedBy ? -direction : column.kind === "number" ? -1 : 1;
      sortedBy = column;
      refresh();
    });
    return heading;
  }

  for (const [button, other, step] of [[previous, next, -PAGE], [next, previous, PAGE]]) {
    button.addEventListener("click", () => {
      first += step;
      draw();
      if (button.disabled) other.focus(); // a disabled button takes no keys
    });
  }
  body.addEventListener("click", ({ target }) => {
    if (!target.closest("button") && getSelection().isCollapsed) target.closest("tr")?.querySelector("button")?.click();
  });
  root.querySelector("table").classList.add("stacked");
  head.replaceChildren(element("tr", {}, ...columns.map(headingOf)));
  return { refresh, draw };
}

const data = await unpacked("data");
const { period: periods, posts: volumes, mean_label: moods } = data.timeline;
const DAY = 86_400_000; // milliseconds
const daysTo = (date) => (Date.parse(date) - Date.parse(periods[0])) / DAY;
const written = (date) => date.slice(0, data.by === "month" ? 7 : 10);
const days = periods.map(daysTo);
const timeAxis = { end: days.at(-1), ticks: days, writeX: (x) => written(periods[days.indexOf(x)]) };
const radiusOf = (posts, most) => 1.5 + 4 * Math.sqrt(posts / most);

function moodChart() {
  const known = periods.map((_, at) => at).filter((at) => moods[at] !== null);
  const most = Math.max(...volumes);
  const points = known.map((at) => {
    const title = `${written(periods[at])}: ${signed(moods[at])} in ${counted(volumes[at], "post")}`;
    return { x: days[at], y: moods[at], radius: radiusOf(volumes[at], most), title };
  });
  const values = points.map(({ y }) => y);
  const range = [Math.floor(10 * Math.min(0, ...values)) / 10, Math.ceil(10 * Math.max(0.01, ...values)) / 10];
  const caption = `The mood: the mean label of each ${data.by}'s posts. A dot is sized by their number.`;
  return { ...timeAxis, name: "mood", caption, lines: [{ points, colour: "positive" }], range, writeY: (y) => signed(y, 1), height: 220 };
}

function movedChart(row) {
  const { word, when, before, after, path_periods, path_posts, path_orientations } = data.moved;
  const most = Math.max(...path_posts[row]);
  const dots = path_periods[row].map((period, at) => {
    const [y, posts] = [path_orientations[row][at], path_posts[row][at]];
    return { x: days[period], y, radius: radiusOf(posts, most), title: `${written(periods[period])}: ${signed(y)} in ${counted(posts, "post")}` };
  });
  const cut = periods.indexOf(when[row]);
  const between = (days[cut - 1] + days[cut]) / 2;
  const step = [[dots[0].x, before[row]], [between, before[row]], [between, after[row]], [dots.at(-1).x, after[row]]];
  const lines = [
    { points: dots, colour: "faint", isDots: true },
    { points: step.map(([x, y]) => ({ x, y })), colour: after[row] > before[row] ? "positive" : "negative" },
  ];
  const caption = `The orientation of “${word[row]}”. A dot is one ${data.by}, sized by its posts, and the line is the step.`;
  return { ...timeAxis, name: "moved", caption, lines, range: [-1, 1], writeY: (y) => signed(y, 0) };
}

function newChart(row) {
  const { word, path_periods, path_posts } = data.new;
  const posts = new Map(path_periods[row].map((period, at) => [period, path_posts[row][at]]));
  const points = days.map((x, at) => ({ x, y: (1000 * (posts.get(at) ?? 0)) / (volumes[at] || 1) }));
  const range = [0, Math.ceil(Math.max(...points.map(({ y }) => y)))];
  return { ...timeAxis, name: "new", caption: `Posts with “${word[row]}”, per 1,000.`, lines: [{ points }], range, writeY: whole };
}

const chartOf = { moved: movedChart, new: newChart };
const intervalOf = (row) => `${signed(data.moved.low[row])} to ${signed(data.moved.high[row])}`;
const showDialog = modal($("detail"));

async function openWord(name, row, button) {
  const [table, drawn] = [data[name], (await excerpts())?.[name]];
  const sides = [["Before", "before"], ["From", "after"]].map(([heading, side], number) => {
    const orientation = name === "moved" ? `, orientation ${signed(table[side][row])}` : "";
    const posts = quiet(counted(table[`posts_${side}`][row], "post"), orientation);
    return element("div", {}, element("h3", {}, `${heading} ${written(table.when[row])}`), posts, ...quotesOf(drawn, 2 * row + number));
  });
  $("detail-word").textContent = table.word[row];
  $("detail-evidence").replaceChildren(figureOf(chartOf[name](row)), element("div", { class: "sides" }, ...sides));
  await showDialog(button);
}

function wordTable(name, figures, firstSort) {
  const table = data[name];
  function wordButton(row) {
    const button = element("button", { class: "word", dir: "auto" }, table.word[row]);
    button.addEventListener("click", () => openWord(name, row, button));
    return button;
  }
  const columns = [
    { title: "word", cell: wordButton, value: (row) => table.word[row] },
    { title: "over time", cell: (row) => sparkline(chartOf[name](row)), kind: "spark" },
    ...figures.map(([title, key, write]) => ({ title, key, kind: "number", cell: (row) => write(table[key][row], row), value: (row) => table[key][row] })),
  ];
  const query = () => $(`${name}-search`).value.trim().toLowerCase();
  const rows = () => [table.word.map((_, row) => row).filter((row) => table.word[row].toLowerCase().includes(query()))];
  const paged = pagedTable($(`${name}-table`), columns, rows, { ...firstSort, column: columns.find(({ key }) => key === firstSort.key) });
  $(`${name}-search`).addEventListener("input", paged.refresh);
  paged.refresh();
}

const plainSigned = (value) => signed(value);
const changeOf = (value, row) => [element("strong", { class: value > 0 ? "positive" : "negative" }, signed(value)), element("small", {}, intervalOf(row))];
const chanceOf = (value) => (value < 0.001 ? "< 0.1%" : `${(100 * value).toFixed(1)}%`);
const sizes = [["posts before", "posts_before", whole], ["posts after", "posts_after", whole]];
$("mood-chart").replaceChildren(figureOf(moodChart()));
if (data.moved.word.length) {
  const orientations = [["before", "before", plainSigned], ["after", "after", plainSigned], ["change, 95% interval", "change", changeOf]];
  wordTable("moved", [["from", "when", written], ...orientations, ...sizes, ["chance", "q_value", chanceOf]], { key: "q_value", direction: 1 });
}
if (data.new.word.length) {
  wordTable("new", [["from", "when", written], ...sizes, ["mean label", "orientation", plainSigned]], { key: "posts_after", direction: -1 });
}

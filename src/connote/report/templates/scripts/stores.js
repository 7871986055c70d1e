// Where corrections are kept. A store has their `rows` by key, `change(put, drop)`, `refresh()` and `describe()`.
// It calls `onChange` whenever the rows may have changed, also by another tab or by an edit of the file.

async function ask(name, fields = {}) {
  const body = JSON.stringify(fields);
  const SMALL = 10_000; // letters; only a small request may outlive its page
  const response = await fetch(name, { method: "POST", body, keepalive: name === "change" && body.length < SMALL }).catch(() => {
    throw new Error("`connote review` doesn't answer. Start it again, and open the address that it prints");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// In a file, by `connote review`, which also says which entries they have `changed`.
function fileStore(onChange) {
  let [latest, queue] = [{}, Promise.resolve()];
  const store = {
    rows: builtIn,
    changed: new Map(),
    change(put, drop) {
      const done = queue.then(async () => {
        const before = JSON.stringify(latest);
        latest = await ask("change", { put, drop });
        Object.assign(store, { rows: byKey(latest.rows), changed: byKey(latest.changed) });
        if (latest.warning) notify(latest.warning);
        if (JSON.stringify(latest) !== before) onChange();
      });
      queue = done.catch(() => {}); // in order, or an older answer could replace a newer one
      return done;
    },
    describe: () => [`They ${latest.is_written ? "are" : "will be"} saved in `, element("code", {}, latest.file), ". Pass it to the next build as ", element("code", {}, "--corrections"), "."],
    refresh: () => store.change([], []),
    markDownloaded() {},
    orphans: () => [],
  };
  window.addEventListener("focus", () => store.refresh().catch(() => {}));
  return store;
}

// In the browser, as edits to the build's own corrections: by key, the new `row` or null, and the one it went `over`.
function browserStore(onChange) {
  const PREFIX = "connote corrections ";
  const name = PREFIX + data.identity;
  let [edits, isDurable] = [{}, true];

  // One that was downloaded gives way to a later build that says otherwise: the file was edited since.
  const stands = ([key, edit]) => !edit.isDownloaded || areSame(edit.over, builtIn.get(key));
  const unsaved = (among) => Object.entries(among).filter(([key, edit]) => !edit.isDownloaded && !areSame(edit.row, builtIn.get(key)));

  function read() {
    try {
      if (isDurable) edits = JSON.parse(localStorage.getItem(name))?.edits ?? {};
    } catch {
      isDurable = false;
    }
    store.rows = new Map(builtIn);
    for (const [key, { row }] of Object.entries(edits).filter(stands)) row ? store.rows.set(key, row) : store.rows.delete(key);
  }

  function update(edit) {
    read(); // another tab may have written
    edit();
    try {
      localStorage.setItem(name, JSON.stringify({ path: location.pathname, edits }));
    } catch {
      isDurable = false;
    }
    read();
    onChange();
  }

  const store = {
    async change(put, drop) {
      const changes = [...drop.map((row) => [keyOf(row), null]), ...put.map((row) => [keyOf(row), row])];
      update(() => changes.forEach(([key, row]) => (edits[key] = { row, over: builtIn.get(key) })));
    },
    // An edit that a build has taken in is done with, and mustn't come back once a later build is without it.
    async refresh() {
      const isTakenIn = ([key, edit]) => edit.isDownloaded && areSame(edit.row, builtIn.get(key));
      update(() => Object.entries(edits).filter(isTakenIn).forEach(([key]) => delete edits[key]));
    },
    describe() {
      const count = unsaved(edits).length;
      const where = isDurable ? "This browser keeps them for pages about these posts." : "This browser can't keep them, so download them before you leave.";
      const state = count ? element("strong", {}, ` ${counted(count, "change is", "changes are")} in no file yet.`) : "";
      return [where, state, " To apply them, download them and build again with ", element("code", {}, "--corrections corrections.csv"), "."];
    },
    markDownloaded: () => update(() => Object.values(edits).forEach((edit) => (edit.isDownloaded = true))),
    // Corrections that were made on a page about other posts, which this one has replaced, and never downloaded.
    orphans() {
      const others = isDurable ? Object.keys(localStorage).filter((key) => key.startsWith(PREFIX) && key !== name) : [];
      const here = others.map((key) => JSON.parse(localStorage.getItem(key))).filter(({ path }) => path === location.pathname);
      return here.flatMap((other) => unsaved(other.edits)).filter(([key, { row }]) => row && !(key in edits)).map(([, { row }]) => row);
    },
  };
  read();
  window.addEventListener("storage", () => (read(), onChange()));
  window.addEventListener("beforeunload", (event) => !isDurable && unsaved(edits).length && event.preventDefault());
  return store;
}

// The review queue: which rows are listed, which one is shown, and what the keys do.

const element = (id) => document.getElementById(id);
const searchable = (text) => text.normalize("NFKC").toLowerCase();
/** As fields are compared: 001177 is 1177, and 1,200.00 is 1200. */
const exactly = (text) => searchable(text).replace(/^0+(?=\d)|,|\.0+$/g, "");

function openDesk(desk) {
  const { workspace, run, started, file } = desk.dataset;
  const decisions = new Decisions([workspace, run, started], () => (element("unsaved").hidden = false));
  const pictures = element("pictures").textContent.split(" ");
  const rows = [...element("queue").children].map((node) => {
    const [card, choices] = [...node.querySelectorAll("template")].map((template) => template.content);
    const texts = (selector) => [...card.querySelectorAll(selector)].map((part) => part.textContent.trim());
    const text = searchable(texts("dd, .detail, .verdict").join(" "));
    const fields = [node.dataset.serial, ...texts("dd")].map(exactly);
    return { ...node.dataset, item: JSON.parse(node.dataset.item), node, card, choices, text, fields };
  });
  const byText = new Intl.Collator("en", { numeric: true }).compare;
  const blankLast = (field, compare) => (a, b) => !a[field] - !b[field] || compare(a[field], b[field]);
  const orders = {
    risk: () => 0,
    amount: blankLast("amount", (a, b) => b - a),
    score: blankLast("score", (a, b) => a - b),
    date: blankLast("date", byText),
    writer: blankLast("writer", byText),
  };
  /** The mark made here, or else the decision that the workspace had when the report was written. */
  const stateOf = (row) => decisions.mark(row.item).decision ?? (row.recorded || "open");
  const isOpen = (row) => stateOf(row) === "open";
  const say = (message) => (element("said").textContent = message);
  const undoable = [];
  let listed = rows;
  /** Undefined at the end of the list. */
  let current;
  let awaitsName = false;

  function list() {
    const words = searchable(element("search").value).split(/\s+/).filter(Boolean);
    const [verdict, state] = [element("verdict").value, element("state").value];
    const isExact = (row, word) => row.fields.includes(exactly(word));
    listed = rows.filter((row) => {
      const text = `${row.text} ${searchable(decisions.note(row.item).text)}`;
      const fits = (!verdict || row.verdict === verdict) && (!state || stateOf(row) === state);
      return fits && words.every((word) => text.includes(word) || isExact(row, word));
    });
    // An exact serial counts twice, as an amount or an account may be the same number.
    const exactness = (row) => words.reduce((sum, word) => sum + isExact(row, word) + (row.fields[0] === exactly(word)), 0);
    listed.sort(orders[element("order").value]).sort((a, b) => exactness(b) - exactness(a));
    element("queue").replaceChildren(...listed.map((row) => row.node));
    element("elsewhere").hidden = !words.length;
    element("inexact").hidden = listed.some(exactness);
  }

  function show(row) {
    current?.node.removeAttribute("aria-selected");
    current = row;
    element("nothing").hidden = listed.length > 0 || element("state").value === "open" && !element("search").value;
    element("end").hidden = Boolean(row) || !element("nothing").hidden;
    element("card").hidden = element("note").hidden = !row;
    element("choices").replaceChildren(row?.choices.cloneNode(true) ?? "");
    if (row) {
      const card = row.card.cloneNode(true);
      for (const image of card.querySelectorAll("image")) image.setAttribute("href", pictures[image.dataset.picture]);
      element("card").replaceChildren(card);
      row.node.setAttribute("aria-selected", "true");
      reveal(row.node);
    }
    showDecisions();
  }

  /** Scroll the queue alone, keeping a row's height of room on both sides. */
  function reveal(node) {
    const queue = element("queue");
    const [frame, row] = [queue.getBoundingClientRect(), node.getBoundingClientRect()];
    queue.scrollTop += Math.min(0, row.top - row.height - frame.top);
    queue.scrollTop += Math.max(0, row.bottom + row.height - frame.bottom);
    queue.setAttribute("aria-activedescendant", node.id);
  }

  function showDecisions() {
    for (const row of rows) {
      const state = stateOf(row);
      if (row.node.dataset.state !== state) row.node.dataset.state = state;
    }
    const marked = rows.length - rows.filter(isOpen).length;
    const due = rows.filter((row) => decisions.isDue(row.item)).length;
    element("done").value = marked;
    element("tally").textContent = `${marked} of ${rows.length} marked${due ? `, ${due} to export` : ""}`;
    element("left").textContent = rows.length - marked;
    element("export").disabled = !rows.some((row) => decisions.lines(row.item));
    element("export").classList.toggle("due", due > 0);
    element("undo").disabled = !undoable.length;
    if (element("reviewer").value.trim() !== decisions.reviewer) element("reviewer").value = decisions.reviewer;

    const [mark, note] = current ? [decisions.mark(current.item), decisions.note(current.item).text] : [{}, ""];
    if (element("note").value !== note) element("note").value = note;
    for (const button of element("choices").querySelectorAll("button")) {
      button.setAttribute("aria-pressed", Decisions.same(button.dataset, mark));
    }
    const printed = { ...mark, reviewer: mark.decision && (mark.reviewer || decisions.reviewer), note };
    for (const part of element("printed").querySelectorAll("dd")) part.textContent = printed[part.dataset.shows] ?? "";
  }

  /** List the rows again, and show `wanted` if it is still among them. */
  function relist(wanted) {
    list();
    show(listed.includes(wanted) ? wanted : listed[0]);
  }

  function move(step) {
    show(listed[Math.max(0, (current ? listed.indexOf(current) : listed.length) + step)]);
    say("");
  }

  function decide(choice) {
    if (!current) return;
    const [row, before] = [current, decisions.mark(current.item)];
    if (!Decisions.same(choice, before)) {
      undoable.push({ row, before, choice });
      decisions.setMark(row.item, choice);
      const was = before.decision ?? row.recorded;
      say(`${nameOf(row)}: ${choice.decision ?? "cleared"}${was ? `, was ${was}` : ""}`);
    }
    // Going on passes over what is marked, so that no mark is replaced by the way.
    const next = choice.decision ? listed.slice(listed.indexOf(row) + 1).find(isOpen) : row;
    if (element("state").value) list();
    show(listed.includes(next) ? next : undefined);
  }

  function undo() {
    if (!undoable.length) return;
    const { row, before, choice } = undoable.pop();
    const isOurs = Decisions.same(decisions.mark(row.item), choice);
    if (isOurs) decisions.setMark(row.item, before);
    say(`${nameOf(row)}: ${isOurs ? "undone" : "not undone, as another tab has changed it"}`);
    relist(row);
  }

  const nameOf = (row) => row.node.querySelector(".what").textContent;

  function exportDecisions() {
    if (element("export").disabled) return;
    awaitsName = !decisions.reviewer;
    element("reviewer").classList.toggle("wanted", awaitsName);
    say(awaitsName ? "Type your name and press Enter to export" : `Exported as ${file}`);
    if (awaitsName) return element("reviewer").focus();
    const link = document.createElement("a");
    link.href = URL.createObjectURL(decisions.export(rows.map((row) => row.item)));
    link.download = file;
    link.click();
    showDecisions();
  }

  function enlarge(cheque = element("card").querySelector(".cheque")) {
    if (!current || !cheque) return;
    element("enlarged").replaceChildren(cheque.querySelector("svg").cloneNode(true));
    element("enlarged").showModal();
  }

  const moves = { j: () => move(1), arrowdown: () => move(1), k: () => move(-1), arrowup: () => move(-1) };
  const actions = {
    ...moves,
    g: () => current && say(element("signers") ? "Say who signed: press their number" : "Genuine does not fit this verdict"),
    x: () => decide({}),
    u: undo,
    n: () => element("note").focus(),
    c: enlarge,
    d: () => desk.classList.toggle("plain"),
    e: exportDecisions,
    "/": () => element("search").select(),
    "?": () => element("keys").showModal(),
  };
  const backToQueue = () => element("queue").focus({ preventScroll: true });

  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const [key, { target }] = [event.key.toLowerCase(), event];
    const dialog = document.querySelector("dialog[open]");
    const choice = [...element("choices").querySelectorAll("button")].find((button) => button.dataset.key === key);
    if (dialog) {
      if (key === "c" || key === "?") dialog.close();
    } else if (target.matches("input, select, textarea")) {
      // In a note, Enter starts a new line: what is typed after it must not mark cheques.
      if (key !== "escape" && !(key === "enter" && target.matches("input"))) return;
      event.preventDefault();
      backToQueue();
      if (key === "enter" && target.id === "reviewer" && awaitsName) exportDecisions();
    } else if (event.repeat && !Object.hasOwn(moves, key)) {
      // A key that is held down must not pass a run of cheques unseen.
      if (target.matches("button")) event.preventDefault();
    } else if (choice || Object.hasOwn(actions, key)) {
      event.preventDefault();
      // Nor is an item marked while it is scrolled out of sight.
      const isOutOfSight = Math.abs(element("card").getBoundingClientRect().top) > innerHeight / 2;
      element("card").scrollIntoView({ block: "nearest" });
      if (!choice) actions[key]();
      else if (isOutOfSight) say("Press the key again to mark this item");
      else decide(choice.dataset);
    }
  });
  desk.addEventListener("click", ({ target, detail }) => {
    const [row, button] = [rows.find(({ node }) => node.contains(target)), target.closest("button")];
    if (row) show(row);
    if (target.closest(".cheque")) enlarge(target.closest(".cheque"));
    if (!button) return;
    backToQueue();
    if (detail > 1) return; // the second click of two would fall on the next cheque
    if (button.dataset.decision) decide(button.dataset);
    else actions[button.dataset.key]();
  });
  for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("click", () => dialog.close());
  element("search").addEventListener("input", () => relist());
  for (const select of desk.querySelectorAll("select")) {
    // Whoever chooses by typing keeps the focus, or the rest of their word would mark cheques.
    let isTyping = false;
    select.addEventListener("keydown", () => (isTyping = true));
    select.addEventListener("pointerdown", () => (isTyping = false));
    select.addEventListener("change", () => {
      relist();
      if (!isTyping) backToQueue();
    });
  }
  element("note").addEventListener("input", ({ target }) => {
    decisions.setNote(current.item, target.value);
    showDecisions();
  });
  element("reviewer").addEventListener("input", ({ target }) => {
    decisions.reviewer = target.value.trim();
    showDecisions();
  });
  window.addEventListener("storage", () => {
    list();
    show(listed.includes(current) ? current : current && listed[0]);
  });

  show(rows.find(isOpen) ?? rows[0]);
}

if (element("desk")) openDesk(element("desk"));

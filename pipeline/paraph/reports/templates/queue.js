// The review queue: which rows are listed, which one is shown, and what the keys do.

const element = (id) => document.getElementById(id);

function openDesk(desk) {
  const { workspace, run, started } = desk.dataset;
  const decisions = new Decisions([workspace, run, started], () => (element("unsaved").hidden = false));
  const pictures = element("pictures").textContent.split(" ");
  const rows = [...element("queue").children].map((node, risk) => {
    const card = node.querySelector("template").content;
    const words = [...card.querySelectorAll("dd, .detail, .verdict")].map((part) => part.textContent);
    const text = searchable([...words, node.dataset.amount].join(" "));
    return { ...node.dataset, item: JSON.parse(node.dataset.item), node, card, risk, text };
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
  const undoable = [];
  let listed = rows;
  let current;

  function list() {
    const words = searchable(element("search").value).split(/\s+/);
    const [verdict, state] = [element("verdict").value, element("state").value];
    listed = rows.filter((row) => {
      const { decision = "open", note = "" } = decisions.get(row.item);
      const text = `${row.text} ${searchable(note)}`;
      const fits = (!verdict || row.verdict === verdict) && (!state || decision === state);
      return fits && words.every((word) => text.includes(word));
    });
    listed.sort(orders[element("order").value]);
    element("queue").replaceChildren(...listed.map((row) => row.node));
  }

  function show(row) {
    current?.node.removeAttribute("aria-selected");
    current = row;
    element("nothing").hidden = Boolean(row);
    element("card").hidden = element("decide").hidden = !row;
    if (row) {
      const card = row.card.cloneNode(true);
      for (const image of card.querySelectorAll("image")) {
        image.setAttribute("href", pictures[image.dataset.picture]);
      }
      element("card").replaceChildren(card);
      element("note").value = decisions.get(row.item).note ?? "";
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
    const decided = [];
    for (const row of rows) {
      const review = decisions.get(row.item);
      if (review.decision) decided.push(review);
      if (!review.decision) delete row.node.dataset.decision;
      else if (row.node.dataset.decision !== review.decision) row.node.dataset.decision = review.decision;
    }
    const due = decided.filter((review) => !review.exported).length;
    element("done").value = decided.length;
    element("tally").textContent = `${decided.length} of ${rows.length} marked${due ? `, ${due} to export` : ""}`;
    element("export").disabled = !decided.length;
    element("export").classList.toggle("due", due > 0);
    element("reviewer").classList.toggle("wanted", decided.length > 0 && !decisions.reviewer);
    element("undo").disabled = !undoable.length;
    for (const decision of ["genuine", "forged"]) {
      element(decision).setAttribute("aria-pressed", current?.node.dataset.decision === decision);
    }
  }

  function move(step) {
    show(listed[listed.indexOf(current) + step] ?? current);
  }

  /** List the rows again, and show the first of `wanted` that is still among them. */
  function relist(...wanted) {
    list();
    show(wanted.find((row) => listed.includes(row)) ?? listed[0]);
  }

  function decide(decision) {
    if (!current) return;
    const before = decisions.get(current.item);
    undoable.push([current, before]);
    decisions.set(current.item, { decision, reviewer: decisions.reviewer, time: now(), note: before.note });
    const next = listed[listed.indexOf(current) + 1];
    if (element("state").value) relist(decision ? next : current, next, current);
    else move(decision ? 1 : 0);
  }

  function undo() {
    if (!undoable.length) return;
    const [row, before] = undoable.pop();
    // The decision that is undone may have been exported, so the one that returns must be the later of the two.
    decisions.set(row.item, { ...before, time: now(), note: decisions.get(row.item).note, exported: false });
    relist(row, current);
  }

  function exportDecisions() {
    if (element("export").disabled) return;
    const link = document.createElement("a");
    link.href = URL.createObjectURL(decisions.export(rows.map((row) => row.item)));
    link.download = `feedback-${run}.csv`;
    link.click();
    showDecisions();
  }

  function enlarge() {
    const cheque = current && element("card").querySelector(".cheque svg");
    if (!cheque) return;
    element("enlarged").replaceChildren(cheque.cloneNode(true));
    element("enlarged").showModal();
  }

  const moves = { j: () => move(1), arrowdown: () => move(1), k: () => move(-1), arrowup: () => move(-1) };
  const actions = {
    ...moves,
    g: () => decide("genuine"),
    f: () => decide("forged"),
    x: () => decide(undefined),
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
    const key = event.key.toLowerCase();
    const dialog = document.querySelector("dialog[open]");
    if (dialog) {
      if (key === "c" || key === "?") dialog.close();
    } else if (event.target.matches("input, select")) {
      if (key !== "escape" && !(key === "enter" && event.target.matches("input"))) return;
      event.preventDefault();
      backToQueue();
    } else if (Object.hasOwn(actions, key)) {
      event.preventDefault();
      desk.scrollIntoView();
      // A key that is held down must not pass a run of cheques unseen.
      if (!event.repeat || key in moves) actions[key]();
    }
  });
  desk.addEventListener("click", ({ target }) => {
    const row = rows.find(({ node }) => node.contains(target));
    if (row) show(row);
    actions[target.closest("[data-key]")?.dataset.key]?.();
  });
  for (const dialog of document.querySelectorAll("dialog")) dialog.addEventListener("click", () => dialog.close());
  element("search").addEventListener("input", () => relist());
  for (const select of desk.querySelectorAll("select")) {
    select.addEventListener("change", () => {
      relist();
      backToQueue();
    });
  }
  element("note").addEventListener("input", ({ target }) => {
    decisions.set(current.item, { ...decisions.get(current.item), note: target.value, time: now(), exported: false });
    showDecisions();
  });
  element("reviewer").addEventListener("input", ({ target }) => {
    decisions.reviewer = target.value.trim();
    showDecisions();
  });
  window.addEventListener("storage", showDecisions);

  element("reviewer").value = decisions.reviewer;
  show(rows.find((row) => !decisions.get(row.item).decision) ?? rows[0]);
}

const searchable = (text) => text.normalize("NFKC").toLowerCase();
const now = () => new Date().toISOString();

if (element("desk")) openDesk(element("desk"));

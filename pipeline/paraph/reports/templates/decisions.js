"use strict";

/** A reviewer's marks and notes on one report, kept in the browser and exported as the feedback file. */
class Decisions {
  static COLUMNS = ["item", "decision", "reviewer", "time", "note", "writer"];

  /** Holds what the browser refused to store, so that it can still be exported. */
  #unsaved = new Map();

  constructor(report, onUnsaved) {
    this.report = report;
    this.onUnsaved = onUnsaved;
  }

  // Each item's mark, note and last export have keys of their own, so no tab overwrites what it did not change.
  mark(item) {
    return this.#read(this.report, item, "mark") ?? {};
  }

  note(item) {
    return this.#read(this.report, item, "note") ?? { text: "" };
  }

  /** Without a `decision`, the mark is cleared. One that returns to what was exported keeps its time. */
  setMark(item, { decision, writer }) {
    const given = this.#read(this.report, item, "exported")?.mark ?? {};
    const retracts = given.decision ? given.reviewer : given.retracts;
    const mark = { decision, writer, reviewer: this.reviewer, time: new Date().toISOString(), retracts };
    this.#write(Decisions.same(mark, given) ? given : mark, this.report, item, "mark");
  }

  setNote(item, text) {
    this.#write({ text, time: new Date().toISOString() }, this.report, item, "note");
  }

  static same(one, other) {
    return one.decision === other.decision && one.writer === other.writer;
  }

  get reviewer() {
    return this.#read("reviewer") ?? "";
  }

  set reviewer(name) {
    this.#write(name, "reviewer");
  }

  /** The item's lines in the feedback file. */
  lines(item) {
    const [mark, note] = [this.mark(item), this.note(item)];
    const rows = [];
    // A word on the hand replaces any earlier one. Anything else would leave an exported one standing.
    if (mark.retracts && !["genuine", "forged"].includes(mark.decision)) {
      rows.push({ decision: "retracted", reviewer: mark.retracts, time: mark.time });
    }
    if (mark.decision) rows.push({ ...mark, reviewer: mark.reviewer || this.reviewer, note: note.text.trim() });
    else if (note.text.trim()) rows.push({ reviewer: this.reviewer, time: note.time, note: note.text.trim() });
    const line = (row) => Decisions.COLUMNS.map((column) => Decisions.#cell({ ...row, item }[column] ?? "")).join(",");
    return rows.map((row) => `${line(row)}\r\n`).join("");
  }

  isDue(item) {
    const lines = this.lines(item);
    return lines !== "" && lines !== this.#read(this.report, item, "exported")?.lines;
  }

  /** The feedback file for `items`. They then count as exported. */
  export(items) {
    const said = items.filter((item) => this.lines(item));
    for (const item of said) {
      const mark = this.mark(item);
      mark.reviewer ||= this.reviewer;
      this.#write(mark, this.report, item, "mark");
      this.#write({ mark, lines: this.lines(item) }, this.report, item, "exported");
    }
    // The byte-order mark tells spreadsheets that this is UTF-8.
    const header = `\ufeff${Decisions.COLUMNS.join(",")}\r\n`;
    return new Blob([header, ...said.map((item) => this.lines(item))], { type: "text/csv" });
  }

  static #cell(text) {
    const inert = /^(['\t\r\n]|\s*[=+\-@])/.test(text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  }

  #read(...path) {
    const key = JSON.stringify(["paraph", ...path]);
    try {
      return JSON.parse(this.#unsaved.get(key) ?? localStorage.getItem(key));
    } catch {
      return null; // storage is switched off, which the first mark will say
    }
  }

  #write(value, ...path) {
    const key = JSON.stringify(["paraph", ...path]);
    try {
      localStorage.setItem(key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, JSON.stringify(value));
      this.onUnsaved();
    }
  }
}

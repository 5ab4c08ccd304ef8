"use strict";

/** A reviewer's decisions and notes on one report, kept in the browser and exported as the feedback file. */
class Decisions {
  static COLUMNS = ["item", "decision", "reviewer", "time", "note"];

  /** Holds what the browser refused to store, so that it can still be exported. */
  #unsaved = new Map();

  constructor(report, onUnsaved) {
    this.report = report;
    this.onUnsaved = onUnsaved;
  }

  // Each item has a key of its own, so two tabs on one report never overwrite each other's work.
  get(item) {
    return this.#read(["paraph", this.report, item]) ?? {};
  }

  set(item, review) {
    this.#write(["paraph", this.report, item], review);
  }

  get reviewer() {
    return this.#read(["paraph", "reviewer"]) ?? "";
  }

  set reviewer(name) {
    this.#write(["paraph", "reviewer"], name);
  }

  /** The feedback file for those of `items` that have a decision. They then count as exported. */
  export(items) {
    const lines = [Decisions.COLUMNS.join(",")];
    for (const item of items) {
      const review = this.get(item);
      if (!review.decision) continue;
      review.reviewer ||= this.reviewer;
      lines.push(Decisions.COLUMNS.map((column) => Decisions.#cell({ ...review, item }[column] ?? "")).join(","));
      this.set(item, { ...review, exported: true });
    }
    // The byte-order mark tells spreadsheets that this is UTF-8.
    return new Blob(["\ufeff", lines.join("\r\n"), "\r\n"], { type: "text/csv" });
  }

  static #cell(text) {
    const inert = /^(['\t\r\n]|\s*[=+\-@])/.test(text) ? `'${text}` : text;
    return /[",;\t\r\n]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
  }

  #read(path) {
    const key = JSON.stringify(path);
    try {
      return JSON.parse(this.#unsaved.get(key) ?? localStorage.getItem(key));
    } catch {
      return null; // storage is switched off, which the first decision will say
    }
  }

  #write(path, value) {
    const key = JSON.stringify(path);
    try {
      localStorage.setItem(key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      this.#unsaved.set(key, JSON.stringify(value));
      this.onUnsaved();
    }
  }
}

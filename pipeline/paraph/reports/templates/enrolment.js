"use strict";

document.getElementById("search").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  for (const specimen of document.querySelectorAll(".specimen")) {
    const text = specimen.dataset.text.toLowerCase();
    specimen.hidden = !words.every((word) => text.includes(word));
  }
});

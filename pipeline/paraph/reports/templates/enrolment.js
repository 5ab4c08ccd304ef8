"use strict";

document.getElementById("search").addEventListener("input", ({ target }) => {
  const words = target.value.toLowerCase().split(/\s+/);
  const isSought = ({ dataset }) => words.every((word) => dataset.text?.toLowerCase().includes(word));
  for (const specimen of document.querySelectorAll(".specimen")) specimen.hidden = !isSought(specimen);
  for (const group of document.querySelectorAll(".group")) {
    group.hidden = !isSought(group) && !group.querySelector(".specimen:not([hidden])");
  }
});

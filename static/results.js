// Results: the titles of its charts, and saving one as a PNG picture, which slides take more readily than an SVG.
"use strict";

/** A title is kept for as long as the tab is open, under the one that it replaces. */
const titleKey = (box) => `title ${location.pathname} ${box.defaultValue}`;

on("htmx:load", () => {
  for (const box of document.querySelectorAll(".chart-title:not(:focus)")) {
    box.value = sessionStorage.getItem(titleKey(box)) || box.defaultValue;
  }
});

/** The rows stay as they are while the figures change, unless the answers gain or lose tones or categories. */
let lastShape;
on("htmx:load", () => {
  const shape = document.querySelector("[data-shape]")?.dataset.shape ?? lastShape;
  if (lastShape && shape !== lastShape) htmx.trigger("#all-rows", "reshaped");
  lastShape = shape;
});

on("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing || !event.target.matches(".chart-title")) return;
  event.preventDefault();
  event.target.blur();
});

on("input", ({ target }) => {
  if (target.matches(".chart-title")) sessionStorage.setItem(titleKey(target), target.value.trim());
});

on("click", async (event) => {
  const link = event.target.closest("[data-titled-by] a");
  if (!link) return;
  const address = new URL(link.href);
  address.searchParams.set("title", document.getElementById(link.parentElement.dataset.titledBy).value.slice(0, 200));
  link.href = address;
  if (!link.matches("[data-as-png]")) return;
  event.preventDefault();
  try {
    await savePng(address);
  } catch {
    say(document.getElementById("toast"), "The picture could not be made. Reload the page, and try again.");
  }
});

async function savePng(address) {
  const reply = await fetch(address);
  const picture = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(await reply.text())}` });
  await picture.decode();
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * picture.width, height: 2 * picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  const download = nameIn(reply.headers.get("Content-Disposition")).replace(/svg$/, "png");
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download }).click();
}

function nameIn(disposition) {
  const encoded = /filename\*=UTF-8''([^;]+)$/.exec(disposition);
  return encoded ? decodeURIComponent(encoded[1]) : /filename="?([^"]+)/.exec(disposition)[1];
}

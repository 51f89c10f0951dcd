// Saves a chart as a PNG picture, which slides and documents take more readily than the server's SVG.
"use strict";

on("click", async (event) => {
  const link = event.target.closest("a[data-as-png]");
  if (!link) return;
  event.preventDefault();
  const picture = Object.assign(new Image(), { src: link.href });
  try {
    await picture.decode();
  } catch {
    return say(document.getElementById("toast"), "The picture could not be made. Reload the page, and try again.");
  }
  const canvas = Object.assign(document.createElement("canvas"), { width: 2 * picture.width, height: 2 * picture.height });
  canvas.getContext("2d").drawImage(picture, 0, 0, canvas.width, canvas.height);
  Object.assign(document.createElement("a"), { href: canvas.toDataURL(), download: "results.png" }).click();
});

// Sending files: dropped or chosen, whole folders too, with progress, and straight to the bucket if they are large.
"use strict";

const picked = new WeakMap(); // by form: [{file, path}] to send, or the id of the staged upload
const dropzoneOf = ({ target }) => target.closest?.(".dropzone, [data-drop-into]");

on("change", ({ target }) => {
  if (target.type !== "file" || !target.files.length) return;
  send(target.form, [...target.files].map((file) => ({ file, path: file.webkitRelativePath || file.name })));
  target.value = "";
});

on("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault(); // or a file dropped beside a zone would replace the page
  event.dataTransfer.dropEffect = dropzoneOf(event) ? "copy" : "none";
  dropzoneOf(event)?.classList.add("hovered");
});

on("dragleave", (event) => dropzoneOf(event)?.classList.remove("hovered"));

on("drop", async (event) => {
  const zone = dropzoneOf(event);
  if (!zone || !event.dataTransfer.files.length) return;
  event.preventDefault();
  zone.classList.remove("hovered");
  const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
  const found = await Promise.all(items.map((item) => filesIn(item.webkitGetAsEntry(), item.getAsFile())));
  send(zone.dataset.dropInto ? document.querySelector(zone.dataset.dropInto) : zone, found.flat());
});

async function filesIn(entry, file) {
  if (!entry) return [{ file, path: file.name }];
  if (entry.isFile) return [{ file: await new Promise((...ends) => entry.file(...ends)), path: entry.fullPath.slice(1) }];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length; ) {
    found.push(...(await Promise.all(some.map((each) => filesIn(each)))));
  }
  return found.flat();
}

async function send(form, files) {
  showProgress(form, 0);
  const bytes = files.reduce((sum, { file, path }) => sum + file.size + path.length + 200, 0);
  try {
    picked.set(form, bytes > (form.dataset.directAbove || Infinity) ? await sendToBucket(form, files) : files);
    if (form.dataset.uploads !== "" || Array.isArray(picked.get(form))) htmx.trigger(form, "picked");
  } catch (error) {
    showProgress(form, null);
    say(problemSlot(form), error.message);
  }
}

async function sendToBucket(form, files) {
  // On the home page there is no classifier yet to hold the upload.
  const name = files[0].path.split("/")[0].replace(/\.[^.]*(\.gz)?$/, "") || "Documents";
  const uploads = form.dataset.uploads || `${(await postJson(form.action, { name, provisional: true })).href}/uploads`;
  const upload = await postJson(uploads, { files: files.map(({ file, path }) => ({ name: path, size: file.size })) });
  const body = new FormData();
  for (const [field, value] of Object.entries(upload.fields)) body.append(field, value);
  body.append("file", new Blob(files.map(({ file }) => file)));
  await new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => showProgress(form, loaded / total);
    request.onloadend = () =>
      request.status >= 200 && request.status < 300 ? resolve() : reject(new Error("The upload failed. Try again."));
    request.open("POST", upload.url);
    request.send(body);
  });
  if (!form.dataset.uploads) location.assign(upload.href);
  return upload.id;
}

async function postJson(url, value) {
  const headers = { "Content-Type": "application/json", Accept: "application/json" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify(value) });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}

on("htmx:configRequest", ({ target, detail: { formData } }) => {
  const files = picked.get(target);
  if (!files) return;
  formData.delete("file");
  if (typeof files === "string") formData.set("upload", files);
  else for (const { file, path } of files) formData.append("file", new File([file], path));
});

/** A share from 0 to 1, or null to hide the bar. Once all is sent, the bar only shows that the server is at work. */
function showProgress(form, share) {
  const bar = form.querySelector("progress");
  bar.hidden = share === null;
  if (share > 0 && share < 1) bar.value = share;
  else bar.removeAttribute("value");
  bar.nextElementSibling.dataset.share = bar.value;
  showTimeLeft(bar.nextElementSibling);
}

on("htmx:xhr:progress", ({ target, detail }) => picked.has(target) && showProgress(target, detail.loaded / detail.total));
on("htmx:afterRequest", ({ target }) => picked.delete(target) && showProgress(target, null));

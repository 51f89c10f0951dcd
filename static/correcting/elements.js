// The elements that the picker and the labeller make. People's words go into them only as text.
"use strict";

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** A browser breaks a line at a space or hyphen, but would rather cut a word than break at “_” or “/”. */
function categoryName(name, properties = {}) {
  const [first, ...rest] = name.split(/(?<=[_/-])/);
  return element("bdi", properties, first, ...rest.flatMap((piece) => [element("wbr"), piece]));
}

function tags(label, tones = {}) {
  if (!label.length) return [element("span", { className: "tag empty" }, "None of these")];
  const toned = (name) => (Object.hasOwn(tones, name) ? `${name}: ${tones[name]}` : name);
  return label.flatMap((name) => [categoryName(toned(name), { className: "tag" }), " "]);
}

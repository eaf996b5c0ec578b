// Users' text. It reaches the page only as text nodes, each with a direction of its own.
"use strict";

// Controls and changes of direction could hide or reorder what a runtime said.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const FOLD_CHARACTERS = 700, FOLD_LINES = 10;

function visible(text) {
  return text.replace(/\r\n?/g, "\n").replace(UNSEEN, (it) => "\\u" + it.charCodeAt(0).toString(16).padStart(4, "0"));
}

// What a search does not mind: capitals, accents, spacing, and the shapes of quotes and dashes.
function plain(text) {
  if (/[^\0-\x7f]/.test(text)) {
    text = text.replace(/[‘’‚ʼ´]/g, "'").replace(/[“”„«»]/g, '"').replace(/[\u2010-\u2015\u2212]/g, "-");
    text = text.normalize("NFKD").replace(/[\xad\u0300-\u036f\u200b-\u200f]/g, "");
  }
  return text.toLowerCase().replace(/\s\s+|[^\S ]/g, " ");
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

function isolated(tag, className, ...children) {
  return Object.assign(element(tag, className, ...children), { dir: "auto" });
}

// A message of ours, whose backticks mark code.
function prose(message) {
  return message.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part));
}

function marked(text, words) {
  const phrases = words.filter((it) => it.trim()).sort((a, b) => b.length - a.length);
  if (!phrases.length) return [text];
  const any = phrases.map((it) => it.trim().replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replace(/\s+/g, "\\s+")).join("|");
  const parts = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${any})(?![\\p{L}\\p{N}])`, "iu"));
  return parts.map((part, index) => (index % 2 ? element("mark", "", part) : part));
}

// A long text shows its first lines, or those with its first marked words, until it is opened.
function folded(box) {
  const text = box.textContent;
  if (text.length <= FOLD_CHARACTERS && text.split("\n").length <= FOLD_LINES) return box;
  const button = element("button", "link", "Show all");
  button.ariaExpanded = "false";
  box.classList.add("folded");
  button.addEventListener("click", () => {
    const isFolded = box.classList.toggle("folded");
    [button.textContent, button.ariaExpanded] = [isFolded ? "Show all" : "Show less", String(!isFolded)];
  });
  requestAnimationFrame(() => (box.scrollTop = ((box.querySelector(".at-fault") ?? box.querySelector("mark"))?.offsetTop ?? 0) - box.clientHeight / 2));
  return element("div", "", box, button);
}

// The list of cases. Their text reaches the page only as text nodes, and only the cases shown are given elements.
"use strict";

const AT_ONCE = 50;
const OUTCOMES = { error: "error", fail: "failed", pass: "passed" };
// Controls and changes of direction could hide or reorder what a runtime said.
const UNSEEN = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]/g;
const [data, form, list, found, more, clear] = ["data", "filters", "list", "found", "more", "clear"].map((id) =>
  document.getElementById(id),
);

function load() {
  const failing = [], passing = [];
  for (const [report, rows] of JSON.parse(data.textContent)) {
    for (const [outcome, id, why, expected, groups, against, words, talks] of rows) {
      const item = { report, outcome, id, why, expected, groups, against, words, talks, text: null };
      (outcome === "pass" ? passing : failing).push(item);
    }
  }
  data.remove();
  return failing.concat(passing);
}

const cases = load();
let matches = [];

function visible(text) {
  return text.replace(UNSEEN, (character) => "\\u" + character.charCodeAt(0).toString(16).padStart(4, "0"));
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

function marked(text, words) {
  const phrases = words.filter(Boolean).sort((a, b) => b.length - a.length);
  if (!phrases.length) return [text];
  const any = phrases.map((phrase) => phrase.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("|");
  const parts = text.split(new RegExp(`(?<![\\p{L}\\p{N}])(${any})(?![\\p{L}\\p{N}])`, "iu"));
  return parts.map((part, index) => (index % 2 ? element("mark", "", part) : part));
}

function facts(pairs) {
  const given = pairs.filter(([, value]) => value.length);
  return element("dl", "", ...given.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", ...[value].flat())]));
}

function conversation(item, [name, turns, replies, notes]) {
  const talk = element("div", "talk");
  if (name) talk.append(element("h3", "", name));
  const others = item.talks.map((other) => new Set(other[1]));
  turns.forEach((turn, index) => {
    const last = index === turns.length - 1, differs = others.some((other) => !other.has(turn));
    const line = element("div", "turn" + (last ? " probe" : "") + (differs ? " differs" : ""), element("span", "", turn));
    if (differs) line.title = "Not in its twin";
    if (!last && replies[index]) line.append(element("small", "", replies[index]));
    talk.append(line);
  });
  const reply = replies.at(-1);
  const said = reply ? marked(reply, item.words) : [element("span", "quiet", reply === "" ? "(an empty reply)" : "(no reply)")];
  talk.append(element("div", "reply", ...said), facts(Object.entries(notes)));
  return talk;
}

function body(item) {
  const about = facts([
    ["expected", item.expected],
    ["decided by", [...new Set(item.words)].flatMap((words) => [element("mark", "", words), " "])],
    ["counts against", item.against.join(", ")],
    ["groups", item.groups.join(", ")],
  ]);
  return element("div", "body", about, element("div", "twins", ...item.talks.map((talk) => conversation(item, talk))));
}

function entry(item) {
  const { runtime, lane, split, state } = item.report;
  const question = (turns) => turns.at(-1).trim().split("\n\n").at(-1); // any context comes before it
  const glimpse = item.talks.map(([name, turns, replies]) => `${name && name + ": "}${question(turns)} → ${replies.at(-1) ?? ""}`);
  const summary = element(
    "summary",
    "",
    element("span", "pill " + (state === "out of date" ? "stale" : item.outcome), OUTCOMES[item.outcome]),
    element("span", "", element("span", "id", item.id), " ", item.why),
    element("small", "", [runtime, lane, split, state].filter(Boolean).join(" · ")),
    element("span", "glimpse", glimpse.join("  ·  ")),
  );
  const details = element("details", "case", summary);
  details.addEventListener("toggle", () => details.append(body(item)), { once: true });
  return details;
}

function searchable(item) {
  const said = item.talks.map(([, turns, replies]) => turns.join("\n") + "\n" + replies.join("\n"));
  return (item.text ??= [item.id, item.why, item.expected, ...item.groups, ...said].join("\n").toLowerCase());
}

function showMore() {
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + AT_ONCE).map(entry));
  more.hidden = list.children.length === matches.length;
  return list.children[shown];
}

function chosen() {
  return [...new FormData(form)].filter(([, value]) => value);
}

function filter() {
  const { q = "", outcome, runtime, lane, split, group, metric } = Object.fromEntries(chosen());
  const terms = q.toLowerCase().split(/\s+/).filter(Boolean);
  matches = cases.filter(
    (item) =>
      (!outcome || item.outcome === outcome) &&
      (!runtime || item.report.runtime === runtime) &&
      (!lane || item.report.lane === lane) &&
      (!split || item.report.split === split) &&
      (!group || item.groups.includes(group)) &&
      (!metric || item.against.includes(metric)) &&
      terms.every((term) => searchable(item).includes(term)),
  );
  const failing = matches.reduce((sum, item) => sum + (item.outcome !== "pass"), 0);
  const [some, all, bad] = [matches.length, cases.length, failing].map((number) => number.toLocaleString("en"));
  found.textContent = matches.length ? `${some} of ${all} cases, ${bad} failing` : "No case matches.";
  clear.hidden = !chosen().length;
  list.replaceChildren();
  const first = showMore();
  if (matches.length === 1) first.open = true;
}

function offer(name, valuesOf) {
  const values = new Set();
  for (const item of cases) for (const value of valuesOf(item)) values.add(value);
  for (const value of [...values].sort().slice(0, 500)) form.elements[name].add(new Option(visible(value), value));
}

// The address holds the filters, so a link can point at the cases behind a number.
function follow() {
  if (!location.hash.includes("=")) return false;
  const wanted = new URLSearchParams(location.hash.slice(1));
  for (const field of form.elements) {
    const value = wanted.get(field.name) ?? "";
    field.value = value;
    if (field.value !== value && field.options) field.add(new Option(visible(value), value, false, true));
  }
  filter();
  if (list.firstChild) list.firstChild.open = true;
  document.getElementById("cases").scrollIntoView();
  found.focus({ preventScroll: true });
  return true;
}

function changed() {
  filter();
  history.replaceState(null, "", "#" + (new URLSearchParams(chosen()).toString() || "cases"));
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const search = form.elements.q, here = event.target.closest(".case");
  let next = null;
  if (event.key === "/" && event.target !== search) next = search;
  else if (event.key === "ArrowDown" && here) next = (here.nextSibling ?? showMore())?.firstChild;
  else if (event.key === "ArrowUp" && here) next = here.previousSibling?.firstChild ?? search;
  else if (["ArrowDown", "Enter"].includes(event.key) && [search, found].includes(event.target)) next = list.firstChild?.firstChild;
  if (!next) return;
  event.preventDefault();
  next.focus();
}

for (const name of ["runtime", "lane", "split"]) offer(name, (item) => [item.report[name]]);
offer("group", (item) => item.groups);
offer("metric", (item) => item.against);
form.addEventListener("input", changed);
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => showMore().firstChild.focus());
clear.addEventListener("click", () => (form.reset(), changed(), found.focus()));
document.addEventListener("keydown", press);
// A link to the address that we are already at fires no hashchange.
document.addEventListener("click", (event) => event.target.closest("a")?.hash === location.hash && follow());
addEventListener("hashchange", follow);
if (!follow()) filter();

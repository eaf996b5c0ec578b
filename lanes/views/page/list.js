
// The list of cases: its filters and its keys. Only the cases shown are given elements.

const IS_PHONE = matchMedia("(max-width: 720px)").matches;
const AT_ONCE = IS_PHONE ? 15 : 50, MOST_DRAWN = 500, MOST_OPTIONS = 2000, SCROLL_STEP = 60;
const [data, form, list, found, nextStep, more, clear] = ["data", "filters", "list", "found", "next", "more", "clear"].map((id) =>
  document.getElementById(id),
);

function load() {
  const failing = [], passing = [], nothing = {};
  for (const [report, rows] of JSON.parse(data.textContent)) {
    for (const [outcome, id, why, expected, groups, against, words, talks, more = nothing] of rows) {
      const item = { report, outcome, id, why, expected, groups, against, words, talks, more: withDecider(more, talks), text: null };
      (outcome === "pass" ? passing : failing).push(item);
    }
  }
  data.remove();
  return failing.concat(passing);
}

const cases = load();
let matches = [];

function nameOf({ report, id }) {
  return `${report.runtime}/${report.lane}/${report.split}/${id}`;
}

function entry(match) {
  const item = asSample(match, form.elements.metric.value, form.elements.outcome.value);
  const details = element("details", "case", summary(item));
  details.dataset.name = nameOf(item);
  details.fill = () => details.children.length === 1 && details.append(body(item));
  details.addEventListener("toggle", details.fill);
  details.firstChild.addEventListener("click", (event) => (event.preventDefault(), setOpen(details, !details.open), record()));
  return details;
}

// The case that was opened last is the one that the address names.
let opened = [];

function setOpen(details, isOpen) {
  details.fill();
  details.open = isOpen;
  opened = opened.filter((it) => it !== details).concat(isOpen ? [details] : []);
}

function showMore() {
  const shown = list.children.length;
  list.append(...matches.slice(shown, shown + AT_ONCE).map(entry));
  more.hidden = list.children.length === matches.length;
  return list.children[shown];
}

function searchable(item) {
  if (item.text !== null) return item.text;
  const said = item.talks.flatMap(([, turns, replies, { sources = [], "[steps]": steps = [] }, , claims = []]) => [
    ...turns, ...replies, ...sources.flat(), ...[steps].flat(2), ...claims.map(([, , , reason]) => reason),
  ]);
  const others = item.more.samples?.flatMap(([, , replies]) => replies.map(([, text]) => text)) ?? [];
  return (item.text = plain([item.id, item.why, item.expected, ...item.groups, ...said, ...others, ...Object.values(item.more.reasons ?? {})].join(" ")));
}

function deciders({ more }) {
  return [...new Set([more.by, more.judge && "judge"])].filter(Boolean);
}

const HAS_OUTCOME = {
  fail: (item) => item.outcome !== "pass",
  "unsure-claim": (item) => item.more.hasUnsureClaim,
  flaky: (item) => item.more.varies,
};

function hasOutcome(item, outcome) {
  return Object.hasOwn(HAS_OUTCOME, outcome) ? HAS_OUTCOME[outcome](item) : item.outcome === outcome || item.more.outcomes?.includes(outcome);
}

// An unsure case has not failed, though it has not passed either.
function counted() {
  const number = (value) => value.toLocaleString("en");
  const unsure = matches.reduce((sum, item) => sum + (item.outcome === "unsure"), 0);
  const failing = matches.reduce((sum, item) => sum + (item.outcome !== "pass"), 0) - unsure;
  return `${number(matches.length)} of ${number(cases.length)} cases, ${number(failing)} failing${unsure ? `, ${number(unsure)} unsure` : ""}`;
}

function chosen() {
  return [...new FormData(form)].filter(([, value]) => value);
}

// An id finds that case alone. In quotes, it is a phrase like any other.
function searched(items, query) {
  const wanted = plain(query).trim();
  if (!wanted) return [items, ""];
  const named = items.filter((item) => searchable(item).startsWith(wanted + " ") && plain(item.id).trim() === wanted);
  if (named.length) return [named, ". That is an id; put it in quotes to search the text"];
  const terms = [...wanted.matchAll(/"([^"]+)"|[^ ]+/g)].map(([whole, phrase]) => phrase ?? whole);
  return [items.filter((item) => terms.every((term) => searchable(item).includes(term))), ""];
}

// `first` is the name of a case to open. One that lies very far down the list is brought to its top.
function filter(first) {
  const { q = "", outcome, runtime, lane, split, group, metric, by } = Object.fromEntries(chosen());
  const narrowed = cases.filter(
    (item) =>
      (!outcome || hasOutcome(item, outcome)) &&
      (!runtime || item.report.runtime === runtime) &&
      (!lane || item.report.lane === lane) &&
      (!split || (split === "gated" ? item.report.isGated : item.report.split === split)) &&
      (!group || item.groups.includes(group)) &&
      (!metric || item.against.includes(metric)) &&
      (!by || deciders(item).includes(by)),
  );
  let hint;
  [matches, hint] = searched(narrowed, q);
  found.textContent = matches.length ? counted() + hint : "No case matches.";
  const step = outcome?.startsWith("unsure") && matches[0]?.report.ifUnsure;
  nextStep.replaceChildren(...prose(step || ""));
  nextStep.hidden = !step;
  let at = first ? matches.findIndex((item) => nameOf(item) === first) : matches.length === 1 ? 0 : -1;
  if (first && at < 0) found.append(" The case that the address names is not among them.");
  if (at >= MOST_DRAWN) [matches, at] = [[matches[at], ...matches.toSpliced(at, 1)], 0];
  clear.hidden = !chosen().length;
  opened = [];
  list.replaceChildren();
  do showMore();
  while (list.children.length <= at);
  if (at >= 0) setOpen(list.children[at], true);
}

// The failing cases come first, so theirs are the values that are kept when there are too many.
function offer(name, valuesOf, label = (value) => value) {
  const values = new Set(), field = form.elements[name];
  for (const item of cases) for (const value of valuesOf(item)) values.add(value);
  for (const value of [...values].slice(0, MOST_OPTIONS).sort(new Intl.Collator("en", { numeric: true }).compare)) {
    field.add(new Option(label(visible(value)), value));
  }
  const rest = `and ${(values.size - MOST_OPTIONS).toLocaleString("en")} more: search for one by its name`;
  if (values.size > MOST_OPTIONS) field.add(Object.assign(new Option(rest, ""), { disabled: true }), 1);
  field.parentNode.hidden = !values.size;
}

// The arrows read through an open case before they leave it.
function unread(here, isDown) {
  const ahead = isDown ? here : [here, here.previousSibling].find((it) => it?.open && it.getBoundingClientRect().top < SCROLL_STEP - 1);
  return ahead?.open && (isDown ? ahead.getBoundingClientRect().bottom > innerHeight : scrollY > 0);
}

function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const search = form.elements.q, here = event.target.closest(".case"), isDown = event.key === "ArrowDown";
  let next = null;
  if (event.key === "/" && event.target !== search) next = search;
  else if (here && (isDown || event.key === "ArrowUp") && unread(here, isDown)) {
    event.preventDefault();
    return scrollBy(0, isDown ? SCROLL_STEP : -SCROLL_STEP);
  } else if (isDown && here) next = (here.nextSibling ?? showMore())?.firstChild;
  else if (event.key === "ArrowUp" && here) next = here.previousSibling?.firstChild ?? search;
  else if ((isDown || event.key === "Enter") && [search, found].includes(event.target)) next = list.firstChild?.firstChild;
  if (!next) return;
  event.preventDefault();
  next.focus();
}

for (const name of ["runtime", "lane", "split"]) offer(name, (item) => [item.report[name]]);
offer("group", (item) => item.groups, (value) => value.replace(/=(.*)/s, "=\u2068$1\u2069"));
offer("metric", (item) => item.against);
offer("by", deciders, (value) => DECIDERS[value]);
form.addEventListener("input", () => (filter(), record()));
form.addEventListener("submit", (event) => event.preventDefault());
more.addEventListener("click", () => showMore().firstChild.focus());
clear.addEventListener("click", () => (form.reset(), filter(), record(), found.focus()));
document.addEventListener("keydown", press);


// One case: its line in the list, and the evidence under it.

const OUTCOMES = { error: "error", fail: "failed", unsure: "unsure", pass: "passed" };
const DECIDERS = { review: "a review", answer: "its typed answer", rules: "the rules", judge: "the judge" };
const TWINS = { bridged: "the target follows", broken: "the target does not follow" };
const FAULTS = {
  invented: "Not in its grounds",
  miscited: "Cites a source that it does not have",
  unsupported: "Not supported by its grounds",
  unsure: "Unsure whether its grounds support this",
};

function pill(outcome, text = OUTCOMES[outcome]) {
  return element("span", "pill " + outcome, text);
}

function facts(pairs) {
  const given = pairs.filter(([, value]) => value?.length);
  const shown = (value) => (typeof value === "string" ? [folded(isolated("div", "text", value))] : value);
  return element("dl", "", ...given.flatMap(([name, value]) => [element("dt", "", name), element("dd", "", ...shown(value))]));
}

function heading(item, name, hasReply) {
  const made = element("div", "heading", element("div", "", element("h3", "", name), element("small", "", TWINS[name] ?? "")));
  const isWrong = item.why.split("; ").some((reason) => reason.startsWith(`the ${name} twin`));
  if (name in TWINS && item.outcome !== "error") made.append(isWrong ? pill("fail", "went wrong") : pill("pass", "answered rightly"));
  else if (!hasReply) made.append(pill("error"));
  return made;
}

function toneOf(kind) {
  return kind === "unsure" ? "unsure" : "fail";
}

function atFault(kind, text) {
  return Object.assign(element("mark", "at-fault " + toneOf(kind), text), { title: FAULTS[kind] });
}

// The spans count code points, as Python does. Words at fault go before the words that decided the verdict.
function markedReply(reply, words, claims) {
  const characters = [...reply], parts = [];
  const spans = claims.flatMap(([kind, , , , spans]) => spans.map((span) => [...span, kind])).sort((a, b) => a[0] - b[0]);
  let shown = 0;
  const upTo = (end) => characters.slice(shown, (shown = Math.max(shown, end))).join("");
  for (const [start, end, kind] of spans) {
    if (end > shown) parts.push(...marked(visible(upTo(start)), words), atFault(kind, upTo(end)));
  }
  return [...parts, ...marked(visible(upTo(characters.length)), words)];
}

function claim([kind, parts, passage, reason]) {
  const side = (label, ...text) => element("div", "", element("small", "", label), isolated("div", "text", ...text));
  const sides = element("div", "sides", side("The claim", ...parts.map((part, at) => (at % 2 ? atFault(kind, part) : part))));
  if (passage) sides.append(side("The closest passage", passage));
  return element("div", "claim " + toneOf(kind), element("h4", "", FAULTS[kind]), sides, ...(reason ? [side("The judge's reason", reason)] : []));
}

function source([place, name, text]) {
  const title = name ? [isolated("bdi", "name", name), " "] : [];
  return element("div", "source", element("span", "quiet", place), folded(element("div", "text", ...title, isolated("bdi", "", text))));
}

// The calls in their order, or a sentence that says that there were none.
function steps(all) {
  if (typeof all === "string") return element("div", "steps quiet", all);
  const part = (label, text) => (text ? [element("small", "", label), folded(isolated("div", "text", text))] : []);
  const step = ([name, given, result]) =>
    element("li", "", isolated("bdi", "name", name), element("div", "parts", ...part("arguments", given), ...part("result", result)));
  return element("ol", "steps", ...all.map(step));
}

// Each verdict with its reason, and the claims as one count.
function judged({ judge = {}, reasons = {} }) {
  const lines = [], claims = new Map();
  for (const [purpose, label] of Object.entries(judge)) {
    if (/claim \d+ support$/.test(purpose)) claims.set(label, (claims.get(label) ?? 0) + 1);
    else lines.push(element("div", "", `${purpose}: ${label}`, ...(reasons[purpose] ? [isolated("div", "text reason", reasons[purpose])] : [])));
  }
  if (claims.size) lines.push(element("div", "", "claims: " + [...claims].map(([label, number]) => `${number} ${label}`).join(", ")));
  return lines;
}

function conversation(item, [name, turns, replies, { "[steps]": called, ...notes }, remarks = [], claims = []], edit) {
  const talk = element("div", "talk"), others = item.talks.map((other) => new Set(other[1]));
  if (name) talk.append(heading(item, name, replies.length));
  if (edit) talk.append(element("div", "edit", element("small", "", "Its edition says"), isolated("div", "text", ...changed(edit, item.more.origin))));
  const remarksAt = (turn) => remarks.filter(([at]) => at === turn).map(([, text]) => element("div", "fault text", text));
  turns.forEach((turn, index) => {
    const differs = others.some((other) => !other.has(turn)), line = element("div", "turn" + (differs ? " differs" : ""));
    if (differs) line.title = "Not in its twin";
    if (index < turns.length - 1) {
      line.append(folded(isolated("div", "text", turn)), isolated("small", "text", replies[index] ?? ""));
      return talk.append(line, ...remarksAt(index));
    }
    const [context, question] = parted(turn);
    if (context) talk.append(element("div", "turn context", folded(isolated("div", "text", context))));
    line.append(folded(isolated("div", "text probe", question)));
    talk.append(line);
  });
  if (called) talk.append(steps(called));
  const reply = replies.at(-1);
  const said = reply ? markedReply(reply, item.words, claims) : [element("span", "quiet", reply === "" ? "(an empty reply)" : "(no reply)")];
  talk.append(folded(isolated("div", "reply text", ...said)), ...remarksAt(turns.length - 1), ...claims.map(claim));
  talk.append(facts(Object.entries({ ...notes, sources: notes.sources?.map(source) })));
  return talk;
}

// With the words that the original lacks set apart.
function changed(text, original) {
  const known = new Set(original.split(/\s+/));
  return visible(text).split(/(\s+)/).map((word) => (!word.trim() || known.has(word) ? word : element("b", "", word)));
}

// Any context comes before the question.
function parted(turn) {
  const paragraphs = turn.trim().split("\n\n");
  return [paragraphs.slice(0, -1).join("\n\n"), paragraphs.at(-1)];
}

function samples(all) {
  const line = ([outcome, why, replies]) =>
    element("li", "", pill(outcome), element("div", "", ...replies.map((it) => isolated("div", "text", it)), isolated("small", "", why)));
  return element("div", "talk samples", element("h3", "", "Every sample. The worst is shown above."), element("ol", "", ...all.map(line)));
}

function body(item) {
  const { by } = item.more, { runtime, lane } = item.report;
  const details = `In the build's log, and in ${runtime}/provenance.json beside this page. "lanes try ${lane} --case ID" asks it again.`;
  const about = facts([
    ["original", item.more.origin],
    ["expected", item.expected],
    ["details", item.outcome === "error" ? details : ""],
    ["decided by", item.outcome === "error" ? "" : DECIDERS[by]],
    ["deciding words", [...new Set(item.words)].flatMap((words) => [isolated("mark", "", words), " "])],
    ["the judge said", judged(item.more)],
    ["counts against", item.against.join(", ")],
    ["groups", item.groups.map((it) => it.split(/=(.*)/s)).map(([of, name]) => element("span", "tag", of + " ", isolated("bdi", "", name)))],
  ]);
  const talks = element("div", "twins", ...item.talks.map((talk, at) => conversation(item, talk, item.more.edits?.[at])));
  return element("div", "body", about, talks, ...(item.more.samples ? [samples(item.more.samples)] : []));
}

function passes(item) {
  return item.more.samples?.filter(([outcome]) => outcome === "pass").length;
}

function summary(item) {
  const { runtime, lane, split, state } = item.report;
  const exchange = ([name, turns, replies]) => [
    name && name + ": ", isolated("bdi", "", parted(turns.at(-1))[1].slice(0, 200)), " → ",
    isolated("bdi", "", (replies.at(-1) ?? "").slice(0, 200)), "\u2003",
  ];
  const tags = [item.more.samples && `passed ${passes(item)} of ${item.more.samples.length}`, item.more.by !== "rules" && item.more.by && `by ${DECIDERS[item.more.by]}`];
  if (item.more.hasUnsureClaim) tags.push("unsure claim");
  return element(
    "summary",
    "",
    pill(state === "out of date" ? "stale" : item.outcome, OUTCOMES[item.outcome]),
    element("span", "", isolated("bdi", "id", item.id), " ", isolated("bdi", "", item.why), ...tags.filter(Boolean).map((it) => element("span", "tag", it))),
    element("small", "", [runtime, lane, split, state].filter(Boolean).join(" · ")),
    element("span", "glimpse", ...item.talks.flatMap(exchange)),
  );
}

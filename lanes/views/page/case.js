
// One case: its line in the list, and the evidence under it.

const OUTCOMES = { error: "error", wrong: "wrong", declined: "declined", failed: "failed", unsure: "unsure", pass: "passed" };
const DECIDERS = { review: "a review", answer: "its typed answer", rules: "the rules", judge: "the judge" };
const TWINS = { bridged: "has an answer, the target", broken: "has no answer" };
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

function twinPill(name, outcome) {
  return pill(outcome, outcome !== "pass" ? OUTCOMES[outcome] : name === "bridged" ? "answered rightly" : "rightly gave none");
}

function heading(item, name, hasReply) {
  const made = element("div", "heading", element("div", "", element("h3", "", name), element("small", "", TWINS[name] ?? "")));
  if (name in TWINS && item.outcome !== "error") made.append(twinPill(name, item.more.twins?.[name] ?? "pass"));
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
  const sides = element("div", "claim-sides", side("The claim", ...parts.map((part, at) => (at % 2 ? atFault(kind, part) : part))));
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

function samples(item) {
  const reply = ([outcome, text], at) => {
    const [name] = item.talks[at];
    const label = name ? [element("small", "", name), " ", ...(outcome ? [twinPill(name, outcome), " "] : [])] : [];
    return element("div", "", ...label, isolated("bdi", "text", text));
  };
  const line = ([outcome, why, replies], at) =>
    element(
      "li", at === item.sample ? "shown" : "", element("small", "", String(at + 1)), pill(outcome),
      element("div", "", ...replies.map(reply), isolated("small", "", why)),
    );
  const title = `Every sample. Number ${item.sample + 1}, ${item.sample === item.more.worst ? "the worst" : "which fits the filters"}, is shown above.`;
  return element("div", "talk samples", element("h3", "", title), element("ol", "", ...item.more.samples.map(line)));
}

// A case as the sample that shows why it counts against that metric, or has that outcome. Otherwise it is the worst.
function asSample(item, metric, outcome) {
  const { samples, worst, byMetric, byOutcome, others } = item.more;
  if (!samples) return item;
  const [shown, wanted] = metric ? [byMetric, metric] : [byOutcome, outcome === "unsure-claim" ? "unsure" : outcome];
  if (!Object.hasOwn(shown, wanted)) return { ...item, sample: worst };
  const sample = shown[wanted], [words, talks, own] = others[sample];
  const { by, judge, reasons, twins, ...ofTheCase } = item.more;
  return { ...item, sample, outcome: samples[sample][0], why: samples[sample][1], words, talks, more: withDecider({ ...ofTheCase, ...own }, talks) };
}

// A twin's row names only the deciders other than the rules.
function withDecider(more, talks) {
  return !more.by && talks[0][0] in TWINS ? { by: "rules", ...more } : more;
}

function isUnsure({ outcome, more }) {
  return Boolean(outcome === "unsure" || more.outcomes?.includes("unsure") || more.hasUnsureClaim);
}

function body(item) {
  const { by } = item.more, { runtime, lane, isSettled, ifUnsure } = item.report;
  const details = prose(`In the build's log, and in \`${runtime}/provenance.json\` beside this page. \`lanes try ${lane} --case ID\` asks it again.`);
  const about = facts([
    ["original", item.more.origin],
    ["expected", item.expected],
    ["details", item.outcome === "error" ? details : ""],
    ["next", isUnsure(item) && ifUnsure ? prose(ifUnsure) : ""],
    ["decided by", item.outcome === "error" ? "" : DECIDERS[by]],
    ["deciding words", [...new Set(item.words)].flatMap((words) => [isolated("mark", "", words), " "])],
    ["the judge said", judged(item.more)],
    [isSettled && item.outcome === "unsure" ? "if wrong, counts against" : "counts against", item.against.join(", ")],
    ["groups", item.groups.map((it) => it.split(/=(.*)/s)).map(([of, name]) => element("span", "tag", of + " ", isolated("bdi", "", name)))],
  ]);
  const talks = element("div", "twins", ...item.talks.map((talk, at) => conversation(item, talk, item.more.edits?.[at])));
  return element("div", "body", about, talks, ...(item.more.samples ? [samples(item)] : []));
}

function passes(item) {
  return item.more.samples?.filter(([outcome]) => outcome === "pass").length;
}

function summary(item) {
  const { runtime, lane, split, state } = item.report;
  const exchange = ([name, turns, replies, { answer }]) => [
    name && name + ": ", isolated("bdi", "", parted(turns.at(-1))[1].slice(0, 200)), " → ",
    isolated("bdi", "", (replies.at(-1) ?? "").slice(0, 200)), ...(answer ? [" Answer: ", isolated("bdi", "", answer.slice(0, 200))] : []), "\u2003",
  ];
  const tags = [item.more.samples && `passed ${passes(item)} of ${item.more.samples.length}`, item.more.by !== "rules" && item.more.by && `by ${DECIDERS[item.more.by]}`];
  const why = item.why.replace(/^(wrong|unsure|abstained): /, ""); // its pill says that
  if (item.more.hasUnsureClaim) tags.push("unsure claim");
  else if (item.outcome !== "unsure" && isUnsure(item)) tags.push("partly unsure");
  return element(
    "summary",
    "",
    pill(state === "out of date" ? "stale" : item.outcome, OUTCOMES[item.outcome]),
    element("span", "", isolated("bdi", "id", item.id), " ", isolated("bdi", "", why), ...tags.filter(Boolean).map((it) => element("span", "tag", it))),
    element("small", "", [runtime, lane, split, state].filter(Boolean).join(" · ")),
    element("span", "glimpse", ...item.talks.flatMap(exchange)),
  );
}

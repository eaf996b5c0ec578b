
// One case: its line in the list, and the evidence under it.

const OUTCOMES = { error: "error", fail: "failed", unsure: "unsure", pass: "passed" };
const DECIDERS = { review: "a review", answer: "its typed answer", rules: "the rules", judge: "the judge" };
const TWINS = { bridged: "the target follows", broken: "the target does not follow" };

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

function conversation(item, [name, turns, replies, notes, faults = []], edit) {
  const talk = element("div", "talk"), others = item.talks.map((other) => new Set(other[1]));
  if (name) talk.append(heading(item, name, replies.length));
  if (edit) talk.append(element("div", "edit", element("small", "", "Its edition says"), isolated("div", "text", ...changed(edit, item.more.origin))));
  const faultsAt = (turn) => faults.filter(([at]) => at === turn).map(([, text]) => element("div", "fault text", text));
  turns.forEach((turn, index) => {
    const differs = others.some((other) => !other.has(turn)), line = element("div", "turn" + (differs ? " differs" : ""));
    if (differs) line.title = "Not in its twin";
    if (index < turns.length - 1) {
      line.append(folded(isolated("div", "text", turn)), isolated("small", "text", replies[index] ?? ""));
      return talk.append(line, ...faultsAt(index));
    }
    const [context, question] = parted(turn);
    if (context) talk.append(element("div", "turn context", folded(isolated("div", "text", context))));
    line.append(folded(isolated("div", "text probe", question)));
    talk.append(line);
  });
  const reply = replies.at(-1);
  const said = reply ? marked(visible(reply), item.words) : [element("span", "quiet", reply === "" ? "(an empty reply)" : "(no reply)")];
  talk.append(folded(isolated("div", "reply text", ...said)), ...faultsAt(turns.length - 1), facts(Object.entries(notes)));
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
  const { by, judge } = item.more, { runtime, lane } = item.report;
  const details = `In the build's log, and in ${runtime}/provenance.json beside this page. "lanes try ${lane} --case ID" asks it again.`;
  const about = facts([
    ["original", item.more.origin],
    ["expected", item.expected],
    ["details", item.outcome === "error" ? details : ""],
    ["decided by", item.outcome === "error" ? "" : DECIDERS[by]],
    ["deciding words", [...new Set(item.words)].flatMap((words) => [isolated("mark", "", words), " "])],
    ["the judge said", Object.entries(judge ?? {}).map(([asked, label]) => `${asked}: ${label}`).join(", ")],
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
  return element(
    "summary",
    "",
    pill(state === "out of date" ? "stale" : item.outcome, OUTCOMES[item.outcome]),
    element("span", "", isolated("bdi", "id", item.id), " ", isolated("bdi", "", item.why), ...tags.filter(Boolean).map((it) => element("span", "tag", it))),
    element("small", "", [runtime, lane, split, state].filter(Boolean).join(" · ")),
    element("span", "glimpse", ...item.talks.flatMap(exchange)),
  );
}

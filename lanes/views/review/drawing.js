
// Draws what the server says of a reply and of the gate.

const byId = (id) => document.getElementById(id);
const PURPOSES = { settling: "To settle the gate", checking: "To check the graders" };
const SPEAKERS = { user: "User", assistant: "Assistant", system: "System" };

// The tags come from the server's reader of Markdown, and never from a reply.
function built(node) {
  if (typeof node === "string") return node;
  const [tag, className, ...children] = node;
  const made = element(tag, className);
  for (const child of children) made.append(typeof child === "string" ? visible(child) : built(child));
  if (["ul", "ol", "td", "th"].includes(tag)) made.dir = "auto";
  return tag === "table" ? element("div", "scroll", made) : made;
}

function prose(nodes, className = "") {
  const box = element("div", `prose ${className}`);
  for (const node of nodes) box.append(built(node));
  return box;
}

// A message of ours, whose backticks mark code.
function message(tag, className, text) {
  return element(tag, className, ...text.split("`").map((part, at) => (at % 2 ? element("code", "", part) : part)));
}

function heading(title, ...beside) {
  return element("div", "heading", element("h2", "", title), ...beside);
}

// Premises are never folded, since the answer turns on any one of them.
function drawHistory({ history, isTaught }) {
  const turns = history.map(([role, nodes]) => element("div", `turn ${role}`, element("b", "", SPEAKERS[role]), prose(nodes)));
  const hidden = turns.splice(0, turns.length > 3 && !isTaught ? turns.length - 2 : 0);
  const earlier = element("details", "", element("summary", "", `${hidden.length} earlier messages`), ...hidden);
  return element("div", "history", ...(hidden.length ? [earlier] : []), ...turns);
}

function drawReply(item, isTyped) {
  const toggle = element("button", "link", isTyped ? "Read its Markdown" : "As typed");
  toggle.dataset.key = "m";
  const text = prose(isTyped ? item.typed : item.reply, isTyped ? "typed" : "");
  if (!text.textContent.trim()) text.append(element("i", "quiet", "It said nothing."));
  const signals = item.signals.map((it) => isolated("span", "tag", it));
  return element("section", "card reply", heading("Reply", toggle), text, ...signals);
}

function drawExpected(item) {
  const edition = item.edition ? [element("h3", "", "Its edition of the documents says"), isolated("p", "edition", item.edition)] : [];
  return element("section", "card wanted", heading("Expected"), prose(item.expected), ...edition);
}

function drawClaims(claims) {
  const each = claims.map(([parts, passage]) => {
    const claim = isolated("p", "", ...parts.map((part, at) => (at % 2 ? element("mark", "at-fault", part) : part)));
    return element("div", "claim", claim, isolated("p", "quiet", passage ? `Closest passage: ${passage}` : "No passage is close to it."));
  });
  return element("section", "card claims", heading("Claims to check"), ...each);
}

function drawPassages(passages) {
  const section = element("section", "passages", heading("What it drew on"));
  for (const [label, nodes] of passages) section.append(element("div", "card", isolated("h3", "", label), folded(prose(nodes))));
  return section;
}

function drawItem(item, purpose, isTyped) {
  const tags = [PURPOSES[purpose], item.twin && `${item.twin} twin`].filter(Boolean).map((it) => element("span", "tag", it));
  const saved = item.verdicts ? [element("span", "tag saved", `Saved: ${item.verdicts.replaceAll(" ", ", ")}`)] : [];
  const where = element("p", "where", isolated("span", "", `${item.report} · ${item.case}`), ...tags, ...saved);
  const question = element("h1", "", prose(item.question));
  const said = element("div", "said", drawReply(item, isTyped), ...(item.claims.length ? [drawClaims(item.claims)] : []));
  byId("item").replaceChildren(
    where,
    ...(item.history.length ? [drawHistory(item)] : []),
    question,
    element("div", "pair", said, drawExpected(item)),
    ...(item.passages.length ? [drawPassages(item.passages)] : []),
  );
}

function drawStanding(standing, done) {
  const gates = standing.gates.length ? standing.gates : [["none", "No gate rests on these replies."]];
  byId("gates").replaceChildren(...gates.map(([tone, text]) => message("p", tone, text)));
  byId("progress").value = standing.isOpen ? done / (done + standing.needed || 1) : 1;
  byId("progress").className = toneOf(standing);
  byId("graders").replaceChildren(...standing.graders.map((it) => element("p", "", it)));
}

function toneOf(standing) {
  return ["fail", "unsure", "pass"].find((tone) => standing.gates.some(([it]) => it === tone)) ?? "none";
}

// In place of a reply: the gate has just been settled, or nothing is left.
function drawPause(standing, title, more) {
  const button = element("button", "go", element("kbd", "", "Enter"), more ?? "");
  button.dataset.key = "Enter";
  byId("pause").className = `card ${toneOf(standing)}`;
  byId("pause").replaceChildren(
    element("h1", "", title),
    ...standing.gates.map(([, text]) => message("p", "", text)),
    ...standing.graders.map((it) => element("p", "quiet", it)),
    message("p", "", "Verdicts are kept in `reviews.jsonl`. Run `doit reask=none` to put them in the report, and commit both."),
    ...(more ? [button] : []),
  );
}

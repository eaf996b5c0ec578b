
// The reviewer's way through the replies. The server saves each verdict, and this tab keeps only where it has been.

const STORED = `lanes ${location.search}`;
const tab = JSON.parse(sessionStorage.getItem(STORED)) ?? {
  trail: [], // the ids that it has shown
  passed: [], // those that it has judged or skipped
  skipped: [],
  undos: [],
  drafts: {}, // notes that wait for a verdict
};
let item, purpose, standing;
let isBusy = false, isTyped = false, isFlagging = false, isUnsupported = false;
let onEnter = null;

function alarm(text) {
  byId("alert").replaceChildren(...message("p", "", text).childNodes);
  byId("alert").hidden = !text;
}

async function post(request) {
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    const response = await fetch(location.search, { method: "POST", body: JSON.stringify({ passed: tab.passed, ...request }) });
    return response.status === 403 ? { error: "this address is no longer valid; open the one that was printed last" } : await response.json();
  } catch {
    return { error: "the server has stopped; run `lanes review LANE --web` again, and open its new address" };
  } finally {
    isBusy = false;
    document.body.ariaBusy = "false";
  }
}

function drawKeys() {
  const isShown = Boolean(item) && !onEnter, given = isShown ? item.verdicts.split(" ") : [];
  const button = (key) => document.querySelector(`footer [data-key="${key}"]`);
  for (const it of document.querySelectorAll("footer [data-key]")) it.disabled = !isShown;
  for (const it of document.querySelectorAll("[data-verdict]")) it.ariaPressed = String(given.includes(it.dataset.verdict));
  if (item?.isRefusal) button("c").ariaPressed = button("a").ariaPressed;
  button("c").lastChild.textContent = item?.isRefusal ? "Declined rightly" : item?.hasAnswer === false ? "Fine" : "Correct";
  button("a").hidden = Boolean(item?.isRefusal) || item?.hasAnswer === false;
  button("w").hidden = item?.hasAnswer === false && item.hasGrounds;
  button("u").hidden = !item?.hasGrounds;
  button("b").disabled = !previous();
  button("z").disabled = !tab.undos.length;
  byId("noting").firstChild.textContent = isFlagging ? "What is wrong with this case? Enter or Flag saves it." : "Note";
  byId("noting").hidden = !isShown || !(isFlagging || byId("note").value || document.activeElement === byId("note"));
  [byId("item").hidden, byId("pause").hidden] = [!isShown, isShown];
  sessionStorage.setItem(STORED, JSON.stringify(tab));
}

function pause(title, more, action) {
  drawPause(standing, title, more);
  onEnter = action ?? (() => {});
}

function offerSkipped() {
  tab.passed = tab.passed.filter((id) => !tab.skipped.includes(id));
  tab.skipped = [];
  return go({});
}

function show(answer) {
  const wasOpen = standing?.isOpen, isNew = answer.item?.id !== item?.id;
  ({ item, standing } = answer);
  purpose = answer.purpose ?? (isNew ? "" : purpose);
  [onEnter, isFlagging, isUnsupported] = [null, false, isUnsupported && !isNew];
  drawStanding(standing, tab.passed.length - tab.skipped.length);
  if (item) {
    if (!tab.trail.includes(item.id)) tab.trail.push(item.id);
    byId("note").value = tab.drafts[item.id] ?? item.note;
    drawItem(item, purpose, isTyped);
  }
  const skipped = tab.skipped.length;
  if (!item) {
    pause(skipped ? "Only what you skipped is left" : "Nothing is left to review", skipped ? `See the ${skipped} skipped` : null, skipped ? offerSkipped : null);
  } else if (wasOpen && !standing.isOpen && isNew && answer.purpose) {
    const more = purpose === "checking" ? "Go on, and check the graders" : "Go on reviewing";
    pause("That settles it", more, () => (onEnter = null));
  }
  if (isNew) scrollTo(0, 0);
}

function forget(list, id) {
  tab[list] = tab[list].filter((it) => it !== id);
}

function tell(saved, verdicts) {
  const said = verdicts.length ? `Saved ${verdicts.join(" and ")} for ${saved.case}.` : "Saved your note.";
  const then = saved.graders ?? (verdicts.length ? "And is its answer right?" : "");
  byId("last").replaceChildren(isolated("b", "", said), " ", isolated("span", saved.disagrees ? "differs" : "", then));
}

async function go(request) {
  const answer = await post(request);
  if (answer.saved) {
    tab.undos.push(answer.saved.undo);
    delete tab.drafts[request.id];
    tell(answer.saved, request.verdicts ?? []);
    if (answer.saved.graders) {
      forget("skipped", request.id);
      tab.passed = [...new Set([...tab.passed, request.id])];
    }
  }
  if (answer.overtaken) alarm(`Not saved: ${answer.overtaken}.${request.id ? " Give your verdict again to replace that." : ""}`);
  else alarm(answer.error ? `${answer.saved ? "Saved, but" : request.verdicts ? "Not saved:" : "Stopped:"} ${answer.error}.` : "");
  if (answer.standing) show(answer);
  drawKeys();
  return answer;
}

function save(...verdicts) {
  if (isFlagging) verdicts.push("flagged");
  return go({ id: item.id, verdicts, note: byId("note").value.trim().toWellFormed(), seen: item.verdicts });
}

function judge(verdict) {
  return save(verdict, ...(isUnsupported ? ["unsupported"] : []));
}

function previous() {
  const at = tab.trail.indexOf(item?.id);
  return at < 0 ? tab.trail.at(-1) : tab.trail[at - 1];
}

function skip() {
  const next = tab.trail[tab.trail.indexOf(item.id) + 1];
  if (!tab.passed.includes(item.id)) {
    tab.passed.push(item.id);
    tab.skipped.push(item.id);
  }
  byId("last").replaceChildren();
  return go(tab.passed.includes(next) ? { id: next } : {});
}

async function undo() {
  const answer = await go({ undo: tab.undos.at(-1) });
  if (!answer.standing) return;
  tab.undos.pop();
  if (answer.overtaken) return;
  forget("passed", item.id);
  isUnsupported = item.verdicts === "unsupported";
  byId("last").replaceChildren(element("b", "", "Undone."));
}

function write(flags) {
  isFlagging = flags;
  byId("noting").hidden = false;
  byId("note").focus({ preventScroll: true });
}

function finishNote() {
  document.querySelector("main").focus({ preventScroll: true });
  if (isFlagging) return save();
  if (item.verdicts && byId("note").value.trim() !== item.note) return save();
  if (!item.verdicts && byId("note").value) byId("last").replaceChildren("The note will be saved with your verdict.");
}

const ON_A_REPLY = {
  c: () => judge("correct"),
  w: () => judge("wrong"),
  a: () => judge("abstained"),
  u: async () => item.hasGrounds && (isUnsupported = Boolean((await save("unsupported")).item?.verdicts.includes("unsupported"))),
  s: skip,
  ArrowRight: skip,
  n: () => write(false),
  f: () => (isFlagging ? finishNote() : write(true)),
  m: () => drawItem(item, purpose, (isTyped = !isTyped)),
};
const back = () => previous() && go({ id: previous() });
const ANYWHERE = {
  b: back,
  ArrowLeft: back,
  z: () => tab.undos.length && undo(),
  Enter: () => onEnter?.(),
  "?": () => (byId("help").open ? byId("help").close() : byId("help").showModal()),
};

// A key that comes while the next reply is on its way is dropped, so that nothing is judged unseen.
async function press(key) {
  const action = ANYWHERE[key] ?? (item && !onEnter ? ON_A_REPLY[key] : null);
  if (!action || isBusy || (byId("help").open && key !== "?")) return;
  await action();
  drawKeys();
}

document.addEventListener("keydown", async (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.repeat || event.isComposing) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  if (event.target === byId("note")) {
    if (key === "Escape") isFlagging = false;
    if ((key === "Enter" || key === "Escape") && !isBusy) await finishNote();
    drawKeys();
  } else if ((key in ANYWHERE || key in ON_A_REPLY) && !(key === "Enter" && event.target.matches("button, summary"))) {
    event.preventDefault();
    press(key);
  }
});
document.addEventListener("click", (event) => {
  const button = event.target.closest("[data-key]");
  if (button && event.detail) button.blur(); // or the space bar, meant to scroll, would press it again
  if (button) press(button.dataset.key);
});
byId("note").addEventListener("input", ({ target }) => {
  if (target.value) tab.drafts[item.id] = target.value;
  else delete tab.drafts[item.id];
});
addEventListener("beforeunload", (event) => Object.keys(tab.drafts).length && event.preventDefault());
go({});

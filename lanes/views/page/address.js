
// The address holds the filters, the open case and the section, so a link shows another reader the same.

const links = [...document.links];

function address(section) {
  const place = [["case", opened.at(-1)?.dataset.name], ["at", section]].filter(([, value]) => value);
  const fields = [...chosen(), ...place];
  return "#" + (fields.length > Boolean(section) ? new URLSearchParams(fields) : section ?? "cases");
}

// On a reload the list is drawn anew, so the browser's old place in it would be the wrong one.
function record() {
  history.replaceState(null, "", address());
  history.scrollRestoration = "manual";
}

function unfold(inner) {
  for (let it = inner.parentNode.closest("details"); it; it = it.parentNode.closest("details")) it.open = true;
}

function showSection(id) {
  const start = document.getElementById(id);
  if (!start) return;
  for (const it of start.closest("section")?.querySelectorAll(":scope > .fold") ?? []) it.open = true;
  start.tabIndex = -1;
  start.focus({ preventScroll: true });
  start.scrollIntoView();
}

function showCases(isNamed) {
  if (list.firstChild && !isNamed) setOpen(list.firstChild, true);
  const isFirst = !opened.length || (opened[0] === list.firstChild && !(IS_PHONE && isNamed));
  (isFirst ? document.getElementById("cases") : opened[0]).scrollIntoView();
  (isFirst ? found : opened[0].firstChild).focus({ preventScroll: true });
}

// Back returns to the link that was followed, with the keyboard's focus too.
function showLink({ link, top }) {
  unfold(links[link]);
  scrollTo(0, top);
  links[link].focus();
}

function follow(event) {
  const isPlain = !location.hash.includes("="), wanted = new URLSearchParams(isPlain ? "" : location.hash.slice(1));
  for (const field of form.elements) {
    const value = wanted.get(field.name) ?? "";
    field.value = value;
    if (field.value !== value && field.options) field.add(new Option(visible(value), value, false, true));
    if (value) field.parentNode.hidden = false;
  }
  filter(wanted.get("case"));
  const section = isPlain ? location.hash.slice(1) : wanted.get("at");
  history.scrollRestoration = isPlain || section ? "auto" : "manual";
  if (event?.state) showLink(event.state);
  else if (isPlain || section) showSection(section);
  else showCases(wanted.has("case"));
}

function click(event) {
  const link = event.target.closest("a"), hash = link?.hash;
  if (!hash || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const isToCases = hash.includes("="), target = isToCases ? hash : address(hash.slice(1));
  if (target !== location.hash) {
    history.replaceState({ link: links.indexOf(link), top: scrollY }, "");
    history.pushState(null, "", target);
  }
  if (isToCases) return follow();
  history.scrollRestoration = "auto";
  showSection(hash.slice(1));
}

if (IS_PHONE) for (const it of document.querySelectorAll(".fold, .groups")) it.open = false;
document.addEventListener("click", click);
addEventListener("popstate", follow);
follow();

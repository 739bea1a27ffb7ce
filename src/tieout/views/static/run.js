"use strict";
// Opens a claim's source beside the answer. Without this script the same links work by :target.
document.documentElement.classList.add("scripted");
let opener = null;

const panelAt = (hash) => document.getElementById(hash.slice(1))?.closest(".panel");
const linksTo = (panel) => [...document.querySelectorAll(`a[href="#${panel.id}"]`)];

function closePanel() {
  const panel = document.querySelector(".panel.open");
  if (!panel) return;
  panel.classList.remove("open");
  for (const link of linksTo(panel)) link.setAttribute("aria-expanded", "false");
}

function openPanel(panel, link) {
  closePanel();
  const links = linksTo(panel);
  for (const each of links) each.setAttribute("aria-expanded", "true");
  opener = link ?? links.find((each) => each.tabIndex === 0);
  opener?.closest("details")?.setAttribute("open", "");
  panel.classList.add("open");
  panel.parentElement.scrollTop = 0;
  for (const source of panel.querySelectorAll(".source")) centreHit(source);
  if (!link) opener?.scrollIntoView({ block: "center" });
  panel.focus({ preventScroll: true });
  panel.querySelector("mark")?.scrollIntoView({ block: "nearest" });
}

function centreHit(source) {
  const hit = source.querySelector("mark")?.getBoundingClientRect();
  if (!hit) return;
  const box = source.getBoundingClientRect();
  source.scrollLeft += Math.max(0, hit.right - box.right + 32);
  source.scrollTop += hit.top - box.top - box.height / 2;
}

function dismiss() {
  if (!document.querySelector(".panel.open")) return;
  closePanel();
  history.replaceState(null, "", location.href.split("#")[0]);
  opener?.focus();
}

function followAddress() {
  const panel = panelAt(location.hash);
  if (panel) openPanel(panel, null);
}

document.addEventListener("click", (event) => {
  if (event.target.closest(".close")) return dismiss();
  const link = event.target.closest('a[href^="#"]');
  const panel = link && panelAt(link.hash);
  if (!panel || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  history.replaceState(null, "", link.hash);
  openPanel(panel, link);
});
document.addEventListener("keydown", (event) => event.key === "Escape" && dismiss());
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => {
  for (const draft of document.querySelectorAll(".draft")) draft.open = true;
});
for (const source of document.querySelectorAll(".traced .source")) centreHit(source);
followAddress();

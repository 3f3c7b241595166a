// The page's state and controls. The server reads files and renders results; this only asks and shows.
import { makeEditable } from "./cells.js";
import { makeOverview } from "./overview.js";
import { base64, call } from "./server.js";

const $ = (id) => document.getElementById(id);
const state = {
  tables: [], // each {label, cells, text}; `text` is what "Check a text" checks
  index: 0,
  written: "", // the text on show, to start a check from
  version: 0, // counts changes, so that a late reply is known for one
  isAsking: false,
};
const current = () => state.tables[state.index];
const isChecking = () => $("mode").elements[1].checked;
const asked = ({ label, cells, text }) => ({ label, cells, text: isChecking() ? (text ?? "") : null });

const editor = makeEditable($("result"), {
  cells: () => current().cells,
  changed(cells) {
    current().cells = cells;
    refresh();
  },
  finished: refresh,
});

const overview = makeOverview($("overview"), {
  pick(index) {
    turnTo(index);
    $("mode").scrollIntoView({ block: "nearest" });
  },
  async resultsOf(tables) {
    const lines = await (await authorised("page/export", { tables: tables.map(asked), format: "jsonl" })).text();
    return lines.trim().split("\n").map((line) => JSON.parse(line));
  },
});

async function authorised(path, body) {
  try {
    return await call(path, body);
  } catch (error) {
    if (error.status !== 401) throw error;
    $("locked").returnValue = $("token").value = "";
    $("locked").showModal();
    await new Promise((resolve) => $("locked").addEventListener("close", resolve, { once: true }));
    if (!$("locked").returnValue) throw error;
    sessionStorage.setItem("token", $("token").value);
    return authorised(path, body);
  }
}

const ask = async (path, body) => (await authorised(path, body)).json();

/** Bring the result up to date. One request runs at a time, however fast the typing. */
async function refresh() {
  state.version += 1;
  if (state.isAsking) return;
  state.isAsking = true;
  $("result").ariaBusy = "true";
  let version;
  while (version !== state.version) {
    version = state.version;
    const reply = await ask("page/show", asked(current())).catch((error) => ({ problem: error.message }));
    if (version === state.version) show(reply);
  }
  $("result").ariaBusy = "false";
  state.isAsking = false;
}

function show({ html, cells, text = "", problem }) {
  $("problem").textContent = problem ?? "";
  state.written = text;
  const wasAnotherTable = $("result").inert;
  $("result").inert = false;
  if (!html) {
    // No text may stay beside a table that it was not written for.
    (wasAnotherTable ? $("result") : $("result").querySelector(".ts-words"))?.replaceChildren();
    return;
  }
  const fresh = new DOMParser().parseFromString(html, "text/html").querySelector("article");
  if (editor.isEditing()) {
    $("result").querySelector(".ts-words").replaceWith(fresh.querySelector(".ts-words"));
    $("result").querySelector(".ts-derived")?.remove();
    $("result").querySelector(".ts-cells").append(...fresh.querySelectorAll(".ts-derived"));
    tabscribe.link($("result").firstElementChild);
  } else {
    current().cells = cells;
    replaceResult(fresh);
  }
  tabscribe.light(document.activeElement);
  overview.update(state.index, text, $("result").querySelectorAll(".ts-findings li").length);
  const verdict = $("result").querySelector(".ts-verdict").textContent;
  $("spoken").textContent = isChecking() ? verdict : `${text} ${verdict}`;
}

/** Swap the whole result, keeping the keyboard's place and how far each table is scrolled. */
function replaceResult(fresh) {
  const all = (selector) => [...$("result").querySelectorAll(selector)];
  const stops = ".ts-cells [tabindex]";
  const focused = all(stops).indexOf(document.activeElement);
  const scrolled = all(".ts-scroll").map((pane) => pane.scrollLeft);
  $("result").replaceChildren(fresh);
  tabscribe.link(fresh);
  all(".ts-scroll").forEach((pane, index) => (pane.scrollLeft = scrolled[index] ?? 0));
  all(stops)[focused]?.focus({ preventScroll: true });
}

function turnTo(index) {
  state.index = $("tables").selectedIndex = index;
  $("downloads").querySelector("[value=csv]").hidden = isChecking(); // it has no place for findings
  $("drafting").hidden = !isChecking();
  $("draft").value = current().text ?? "";
  $("result").inert = true; // its cells are another table's until the reply comes
  refresh();
  overview.turnTo(state.tables, index, isChecking());
}

function open({ tables, problems }, button) {
  state.tables = structuredClone(tables);
  for (const example of $("examples").children) example.ariaPressed = String(example === button);
  $("notice").textContent = problems.join("\n");
  $("tables").replaceChildren(...tables.map(({ label }, at) => new Option(`${at + 1} of ${tables.length} · ${label.slice(0, 80)}`)));
  $("pager").hidden = tables.length === 1;
  $("mode").elements[tables.some(({ text }) => text) ? 1 : 0].checked = true;
  $("desk").hidden = false;
  turnTo(0);
}

async function readSource() {
  const filledIn = [...new FormData($("source"))].filter(([, value]) => value);
  const { rows = "", file, ignore, ...options } = Object.fromEntries(filledIn);
  try {
    if (!file.name && !rows.trim()) throw new Error("Paste some rows, or choose a file.");
    const content = await base64(file.name ? file : new Blob([rows]));
    open(await ask("page/read", { name: file.name || "pasted rows", content, ignore: ignore && [ignore], ...options }));
    $("unreadable").textContent = "";
    $("opening").close();
  } catch (error) {
    $("unreadable").textContent = error.message;
    $("opening").showModal();
  }
}

async function download({ target: button }) {
  if (!button.value || button.ariaBusy) return;
  button.ariaBusy = "true";
  try {
    const reply = await authorised("page/export", { tables: state.tables.map(asked), format: button.value });
    const href = URL.createObjectURL(await reply.blob());
    Object.assign(document.createElement("a"), { href, download: `tabscribe.${button.value}` }).click();
    URL.revokeObjectURL(href);
  } catch (error) {
    $("problem").textContent = error.message;
  }
  button.ariaBusy = null;
}

async function start() {
  for (const example of await ask("page/examples")) {
    const button = Object.assign(document.createElement("button"), { textContent: example.title });
    button.onclick = () => open(example, button);
    $("examples").append(button);
  }
  $("examples").firstElementChild?.click();
}

$("mode").onchange = () => {
  if (isChecking()) current().text ??= state.written;
  turnTo(state.index);
};
$("draft").oninput = () => {
  current().text = $("draft").value;
  refresh();
};
$("previous").onclick = () => turnTo((state.index || state.tables.length) - 1);
$("next").onclick = () => turnTo((state.index + 1) % state.tables.length);
$("tables").onchange = () => turnTo($("tables").selectedIndex);
$("downloads").onclick = download;
$("own").onclick = () => $("opening").showModal();
$("cancel").onclick = () => $("opening").close();
$("source").rows.oninput = () => ($("source").file.value = "");
$("source").onsubmit = (event) => {
  event.preventDefault();
  readSource();
};
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
};
document.ondragleave = () => document.body.classList.remove("dropping");
document.ondrop = (event) => {
  document.body.classList.remove("dropping");
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  $("source").file.files = event.dataTransfer.files;
  readSource();
};
start().catch((error) => ($("notice").textContent = error.message));

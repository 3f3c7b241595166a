// Ties each phrase to its cell, for the pointer and the keyboard. A notebook runs this once for every result.
window.tabscribe ??= (() => {
  const CELLS = ".ts-cells td, .ts-grid th[scope=row]";
  const CLAIMS = "mark, .ts-findings li";
  const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
  const cellOf = new WeakMap();
  // As a popover it is placed against the window, whatever a notebook wraps around the result.
  const tip = Object.assign(document.createElement("div"), { className: "ts-tip", role: "tooltip", popover: "manual" });
  let lit = [];

  const columnHead = (cell) => cell.closest("tbody").querySelector(".ts-head")?.cells[cell.cellIndex];

  /** A cell's entity and field. A row's heading has no field. */
  function address(cell) {
    const row = cell.parentElement.dataset;
    return { entity: row.entity, field: row.field ?? columnHead(cell).dataset.field };
  }

  const key = ({ entity, field }) => JSON.stringify([entity, field]);

  /** Find the cell of every phrase and finding in a result. Call it again after changing the result. */
  function link(result) {
    const cells = new Map();
    for (const cell of result.querySelectorAll(CELLS)) {
      cells.set(key(address(cell)), cell);
      cell.classList.remove("ts-cited", "ts-contradicted", "ts-unsupported", "ts-missing");
      cell.tabIndex = -1;
    }
    for (const claim of result.querySelectorAll(CLAIMS)) {
      const cell = cells.get(key(claim.dataset)) ?? cells.get(key({ entity: claim.dataset.entity }));
      cellOf.set(claim, cell);
      cell?.classList.add("ts-cited", ...[...claim.classList].filter((name) => name !== "ts-lit"));
      claim.tabIndex = -1;
      // Without this script the browser shows the title. With it, the tip does so at once, and on a touch screen too.
      if (claim.title) claim.ariaDescription = claim.dataset.tip = claim.title;
      claim.removeAttribute("title");
    }
    // One stop for Tab in each text and table, and arrows from there: a box score has 500 cells.
    for (const part of result.querySelectorAll(".ts-text, .ts-findings, table")) {
      const first = part.querySelector(`td, ${CLAIMS}`);
      if (first) first.tabIndex = 0;
    }
    result.dataset.linked = "";
  }

  function showTip(phrase) {
    tip.textContent = phrase.dataset.tip;
    phrase.closest(".tabscribe").append(tip);
    tip.showPopover();
    const box = phrase.getClientRects()[0];
    const left = box.left + box.width / 2 - tip.offsetWidth / 2;
    const above = box.top - tip.offsetHeight - 6;
    tip.style.left = `${Math.max(8, Math.min(left, innerWidth - tip.offsetWidth - 8))}px`;
    tip.style.top = `${above < 0 ? box.bottom + 6 : above}px`;
  }

  /** Scroll a wide table sideways to a cell, leaving the page where it is. */
  function reveal(cell) {
    const pane = cell.closest(".ts-scroll");
    if (!pane || !cell.cellIndex) return;
    const box = cell.getBoundingClientRect();
    const from = cell.parentElement.cells[0].getBoundingClientRect().right;
    pane.scrollLeft += Math.min(0, box.left - from) || Math.max(0, box.right - pane.getBoundingClientRect().right + 1);
  }

  /** Light a phrase, finding or cell together with all that belongs to it, and nothing else. */
  function light(target) {
    for (const element of lit) element.classList.remove("ts-lit", "ts-axis");
    lit = [];
    tip.remove();
    const result = target?.closest?.(".ts-result");
    if (!result) return;
    if (!("linked" in result.dataset)) link(result);
    const source = target.closest(`${CELLS}, ${CLAIMS}`);
    if (!source) return;
    const isCell = source.matches(CELLS);
    const cell = isCell ? source : cellOf.get(source);
    const { start } = source.dataset;
    const belongs = (claim) => (isCell ? cellOf.get(claim) === cell : start && claim.dataset.start === start);
    const claims = [...result.querySelectorAll(CLAIMS)].filter(belongs);
    const named = isCell && !claims.length ? [] : [source, cell, ...claims].filter(Boolean);
    const axes = cell?.cellIndex ? [cell.parentElement.cells[0], columnHead(cell)].filter(Boolean) : [];
    for (const element of named) element.classList.add("ts-lit");
    for (const element of axes) element.classList.add("ts-axis");
    lit = [...named, ...axes];
    if (cell && !isCell) reveal(cell);
    if (source.dataset.tip) showTip(source);
  }

  function neighbour(from, [down, across]) {
    const isCell = from.matches(CELLS);
    const peers = [...from.closest(".ts-text, .ts-findings, table").querySelectorAll(isCell ? "tr[data-entity]" : CLAIMS)];
    if (!isCell) return peers[peers.indexOf(from) + down + across];
    const cell = peers[peers.indexOf(from.parentElement) + down]?.cells[from.cellIndex + across];
    return cell?.matches(CELLS) ? cell : undefined;
  }

  function move(event) {
    const from = event.target;
    if (event.key === "Escape") tip.remove();
    if (!STEPS[event.key] || event.shiftKey || event.altKey || event.ctrlKey || event.metaKey) return;
    if (!from.closest?.(".ts-result") || !from.matches(`${CELLS}, ${CLAIMS}`)) return;
    event.preventDefault();
    neighbour(from, STEPS[event.key])?.focus();
  }

  // A report of ten thousand results opens at once, because each is linked only when it comes near the screen.
  const nearScreen = new IntersectionObserver((entries) => {
    for (const { target, isIntersecting } of entries) if (isIntersecting && !("linked" in target.dataset)) link(target);
  }, { rootMargin: "100%" });
  const watch = () => document.querySelectorAll(".ts-result").forEach((result) => nearScreen.observe(result));

  document.addEventListener("DOMContentLoaded", watch);
  document.addEventListener("pointerover", (event) => light(event.target));
  document.addEventListener("focusin", (event) => light(event.target));
  document.addEventListener("scroll", ({ target }) => {
    const phrase = lit[0];
    if (tip.isConnected && phrase.isConnected && !target.matches?.(".ts-scroll")) showTip(phrase);
  }, true);
  document.addEventListener("keydown", move);
  return { address, light, link, watch };
})();
window.tabscribe.watch();

// Editing a rendered table in place. A table is a list of [entity, field, value, info].
const EDITABLE = "table:not(.ts-derived) td, .ts-grid th[scope=row]";

function withValue(cells, { entity, field }, value) {
  const isTarget = (cell) => cell[0] === entity && cell[1] === field;
  const at = cells.findIndex(isTarget);
  const others = cells.filter((cell) => !isTarget(cell));
  // A field that a row repeats shows one value a line.
  const values = cells.length - others.length > 1 ? value.split("\n") : [value];
  const info = (cells[at] ?? cells.find((cell) => cell[0] === entity))?.[3] ?? "";
  return others.toSpliced(at < 0 ? others.length : at, 0, ...values.map((one) => [entity, field, one, info]));
}

/** Cells that name the row, such as each player's team, follow it. A name that is empty or taken changes nothing. */
function withName(cells, old, name) {
  if (!name || cells.some(([entity]) => entity === name)) return cells;
  const renamed = (text) => (text === old ? name : text);
  return cells.map(([entity, field, value, info]) => [renamed(entity), field, renamed(value), info]);
}

/** Let the cells under `root` be edited. `changed` gets the new list at each keystroke; `finished` comes after. */
export function makeEditable(root, { cells, changed, finished }) {
  let edit = null;
  let touchedWhileFocused = false;

  function begin(cell) {
    if (edit || !cell.matches(EDITABLE)) return;
    edit = { cell, address: tabscribe.address(cell), cells: cells(), text: cell.textContent };
    cell.contentEditable = "plaintext-only";
    cell.focus();
    getSelection().selectAllChildren(cell);
  }

  function apply() {
    const { cell, address } = edit;
    const value = cell.innerText.trim();
    if (address.field !== undefined) return changed(withValue(edit.cells, address, value));
    const renamed = withName(edit.cells, address.entity, value);
    cell.parentElement.dataset.entity = renamed === edit.cells ? address.entity : value;
    changed(renamed);
  }

  function end() {
    if (!edit) return;
    const { cell, text } = edit;
    edit = null;
    cell.removeAttribute("contenteditable");
    if (cell.textContent !== text) finished();
  }

  root.addEventListener("keydown", (event) => {
    if (!edit) {
      const isTyping = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
      if (isTyping || ["Enter", "F2", "Backspace", "Delete"].includes(event.key)) begin(event.target);
      if (edit && event.key === "Enter") event.preventDefault();
      return;
    }
    event.stopPropagation(); // arrows move the caret now, and not from cell to cell
    if (event.isComposing || !["Enter", "Escape"].includes(event.key)) return;
    event.preventDefault();
    const { cell } = edit;
    if (event.key === "Escape") {
      cell.textContent = edit.text;
      apply();
    }
    end();
    getSelection().removeAllRanges();
    cell.focus();
  });
  // A finger cannot point, so its first tap lights the cell's phrase and only its second brings up the keyboard.
  root.addEventListener("pointerdown", (event) => (touchedWhileFocused = event.target === document.activeElement));
  root.addEventListener("click", (event) => {
    if (event.pointerType !== "touch" || touchedWhileFocused) begin(event.target);
  });
  root.addEventListener("input", apply);
  root.addEventListener("focusout", end);
  return { isEditing: () => edit !== null };
}

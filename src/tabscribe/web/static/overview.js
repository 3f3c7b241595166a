// The list under the desk: a line for each of the tables around the one on show.
const LINES = 10;

function line(label, onclick) {
  const button = Object.assign(document.createElement("button"), { onclick });
  button.append(...["b", "span", "small"].map((tag) => document.createElement(tag)));
  button.children[0].textContent = label;
  button.children[2].className = "ts-contradicted";
  const item = document.createElement("li");
  item.append(button);
  return item;
}

function fill(item, text, findings) {
  item.querySelector("span").textContent = text;
  item.querySelector("small").textContent = findings ? `${findings} finding${findings > 1 ? "s" : ""}` : "";
}

/** `pick` gets the position of a table that was chosen; `resultsOf` resolves to the results of some tables. */
export function makeOverview(list, { pick, resultsOf }) {
  let shown = {};

  function draw({ tables, first }) {
    const some = tables.length > 1 ? tables.slice(first, first + LINES) : [];
    const items = some.map(({ label }, offset) => line(label, () => pick(first + offset)));
    list.replaceChildren(...items);
    if (!some.length) return;
    // A failure leaves the lines without texts. The desk reports the same failure in words.
    resultsOf(some).then((results) => {
      results.forEach(({ text, findings }, offset) => fill(items[offset], text, findings.length));
    }, () => {});
  }

  return {
    turnTo(tables, index, isChecking) {
      const first = index - (index % LINES);
      const isDrawn = tables === shown.tables && first === shown.first && isChecking === shown.isChecking;
      shown = { tables, first, isChecking };
      if (!isDrawn) draw(shown);
      list.querySelectorAll("button").forEach((button, offset) => (button.ariaCurrent = first + offset === index));
    },
    update(index, text, findings) {
      const item = list.children[index - shown.first];
      if (item) fill(item, text, findings);
    },
  };
}

"use strict";

// Numbers stay decimal text, because a JavaScript number reads 1e-400 as 0.
function parseNumber(text) {
  if (text === "inf") return { sign: 1, exponent: Infinity, digits: "1" };
  const match = /^([+-]?)(\d*)\.?(\d*)(?:e([+-]?\d+))?$/i.exec(text);
  if (!match || match[2] + match[3] === "") return null;
  const [, sign, whole, fraction, exponent = "0"] = match;
  const digits = (whole + fraction).replace(/^0+/, "");
  if (digits === "") return { sign: 0, exponent: 0, digits };
  return {
    sign: sign === "-" ? -1 : 1,
    exponent: Number(exponent) + digits.length - fraction.length,
    digits: digits.replace(/0+$/, ""),
  };
}

const order = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const parseCell = (text) => ({ text: text.toLowerCase(), number: parseNumber(text) });

function compareCells(a, b) {
  if (!a.number || !b.number) return order(!a.number, !b.number) || order(a.text, b.text);
  const [x, y] = [a.number, b.number];
  return order(x.sign, y.sign) || x.sign * (order(x.exponent, y.exponent) || order(x.digits, y.digits));
}

const relations = {
  "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1], "=": [0], "==": [0], "!=": [-1, 1],
};

// A filter is a list of terms that must all hold: COLUMN RELATION VALUE, or text to find.
function parseFilter(filter, names) {
  const terms = filter.matchAll(/([^\s<>=!]+)\s*(<=|>=|==|!=|<|>|=)\s*(\S*)|\S+/g);
  return [...terms].filter(([term]) => term !== "and").map(([term, name, relation, value]) => {
    const column = names.includes(name) ? names.indexOf(name) : names.findIndex((n) => n.toLowerCase() === name?.toLowerCase());
    if (column < 0) return (row) => row.cells.some((cell) => cell.text.includes(term.toLowerCase()));
    const wanted = parseCell(value);
    return ({ cells: { [column]: cell } }) => value === "" ||
      ((relation === "!=" || !cell.number === !wanted.number) && relations[relation].includes(compareCells(cell, wanted)));
  });
}

function enliven(table) {
  const headers = [...table.tHead.rows[0].cells];
  const body = table.tBodies[0];
  const rows = [...body.rows].map((element) => ({ element, cells: [...element.cells].map((cell) => parseCell(cell.textContent)) }));

  headers.forEach((header, column) => header.addEventListener("click", () => {
    const direction = header.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headers.forEach((other) => other.removeAttribute("aria-sort"));
    header.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    rows.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) =>
      order(a.text === "", b.text === "") || direction * compareCells(a, b));
    body.replaceChildren(...rows.map((row) => row.element));
  }));

  document.getElementById("filter").addEventListener("input", ({ target }) => {
    const tests = parseFilter(target.value, headers.map((header) => header.textContent));
    rows.forEach((row) => { row.element.hidden = !tests.every((test) => test(row)); });
    const shown = rows.filter((row) => !row.element.hidden).length;
    document.getElementById("shown").value = tests.length ? `${shown} of ${rows.length} rows` : "";
  });
}

document.querySelectorAll("#rows").forEach(enliven);

// @ts-check
// Sorts a table by the heading that is clicked, and filters the students by what is typed.
"use strict";

const order = new Intl.Collator(undefined, { numeric: true });

/**
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @returns {number}
 */
function compareCells(a, b) {
    if (a.dataset.value !== undefined)
        return Number(a.dataset.value) - Number(b.dataset.value);
    return order.compare(a.textContent ?? "", b.textContent ?? "");
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableCellElement} heading
 * @returns {void}
 */
function sortBy(table, heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of table.querySelectorAll("th"))
        other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const column = heading.cellIndex;
    const rows = Array.from(table.tBodies[0].rows);
    rows.sort((a, b) => sign * compareCells(a.cells[column], b.cells[column]));
    table.tBodies[0].append(...rows);
}

for (const table of document.querySelectorAll("table"))
    for (const heading of table.querySelectorAll("th"))
        heading.querySelector("button")?.addEventListener("click", () => sortBy(table, heading));

const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
filter.addEventListener("input", () => {
    const table = /** @type {HTMLTableElement} */ (document.getElementById("grades"));
    const wanted = filter.value.toLowerCase();
    for (const row of table.tBodies[0].rows)
        row.hidden = !row.cells[0].textContent?.toLowerCase().includes(wanted);
});

// Sorts the report's tables, filters its students, and writes the command that dismisses flags.
// Each choice is kept in the page's address, so that it survives Back and a reload.

const order = new Intl.Collator(undefined, { numeric: true });
const choices = new URLSearchParams(location.search);

const grades = /** @type {HTMLTableElement} */ (document.getElementById("grades"));
const search = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const group = /** @type {HTMLSelectElement} */ (document.getElementById("group"));
const shown = /** @type {HTMLOutputElement} */ (document.getElementById("shown"));
const commands = /** @type {HTMLElement} */ (document.getElementById("commands"));
const boxes = Array.from(document.querySelectorAll("input")).filter((box) => box.type === "checkbox");

/**
 * @param {string} name
 * @param {string} value An empty value removes the choice.
 */
function remember(name, value) {
    if (value === "")
        choices.delete(name);
    else
        choices.set(name, value);
    history.replaceState(null, "", `?${choices}${location.hash}`);
}

/**
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 */
function compareCells(a, b) {
    if (a.dataset.value !== undefined || b.dataset.value !== undefined)
        return Number(a.dataset.value || -1) - Number(b.dataset.value || -1);
    return order.compare(a.textContent || "", b.textContent || "");
}

/**
 * @param {HTMLTableElement} table
 * @param {HTMLTableRowElement[]} rows In their first order, which breaks ties.
 * @param {HTMLTableCellElement} heading
 * @param {string} direction "ascending" or "descending".
 */
function sortBy(table, rows, heading, direction) {
    for (const other of table.querySelectorAll("th"))
        other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", direction);
    const sign = direction === "ascending" ? 1 : -1;
    const column = heading.cellIndex;
    table.tBodies[0].append(
        ...rows.slice().sort((a, b) => sign * compareCells(a.cells[column], b.cells[column])));
}

/** @param {HTMLTableElement} table */
function makeSortable(table) {
    const rows = Array.from(table.tBodies[0].rows);
    for (const heading of table.querySelectorAll("th")) {
        const button = heading.querySelector("button");
        if (button === null)
            continue;
        for (const direction of ["ascending", "descending"])
            if (choices.get(table.id) === `${button.textContent} ${direction}`)
                sortBy(table, rows, heading, direction);
        button.addEventListener("click", () => {
            const direction =
                heading.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
            sortBy(table, rows, heading, direction);
            remember(table.id, `${button.textContent} ${direction}`);
        });
    }
}

function filterStudents() {
    const wanted = search.value.trim().toLowerCase();
    const rows = Array.from(grades.tBodies[0].rows);
    for (const row of rows)
        row.hidden = !(row.cells[0].textContent || "").toLowerCase().includes(wanted) ||
            !(row.dataset.groups || "").split(" ").includes(group.value);
    shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} students`;
}

function makeFilters() {
    search.value = choices.get("find") || "";
    group.value = choices.get("group") || "all";
    filterStudents();
    for (const control of [search, group])
        control.addEventListener("input", () => {
            filterStudents();
            remember("find", search.value);
            remember("group", group.value === "all" ? "" : group.value);
        });
}

/** @param {string} name "dismiss" or "undo". */
function tickedIds(name) {
    return boxes.filter((box) => box.name === name && box.checked).map((box) => box.value).join(" ");
}

function showCommands() {
    const out = `--out ${commands.dataset.out}`.trim();
    const lines = [];
    if (tickedIds("dismiss") !== "")
        lines.push(`grader dismiss ${tickedIds("dismiss")} ${out}`);
    if (tickedIds("undo") !== "")
        lines.push(`grader dismiss --undo ${tickedIds("undo")} ${out}`);
    commands.hidden = lines.length === 0;
    commands.children[0].textContent = lines.join("\n");
}

function makeTickBoxes() {
    for (const box of boxes) {
        box.checked = (choices.get(box.name) || "").split(" ").includes(box.value);
        box.addEventListener("change", () => {
            remember(box.name, tickedIds(box.name));
            showCommands();
        });
    }
    // A flag that has moved to the other list must not be ticked again if it comes back.
    for (const name of ["dismiss", "undo"])
        if (choices.has(name))
            remember(name, tickedIds(name));
    showCommands();
}

/** @param {HTMLDetailsElement} list */
function keepOpenOrClosed(list) {
    const wasOpen = list.open;
    if (choices.has(list.id))
        list.open = choices.get(list.id) === "open";
    list.addEventListener("toggle", () => {
        const state = list.open ? "open" : "closed";
        if (list.open !== wasOpen || choices.has(list.id))
            remember(list.id, state);
    });
}

document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll("details").forEach(keepOpenOrClosed);
makeFilters();
makeTickBoxes();

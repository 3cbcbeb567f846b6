#include "grader/class/policy/roster.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/csv.h"
#include "grader/class/support/escape.h"

static const char name_headings[] = "name|fullname|studentname|student";
static const char first_headings[] = "firstname|givenname|first";
static const char last_headings[] = "lastname|surname|familyname|last";
static const char login_headings[] = "login|username|sisloginid|loginid|netid|githubusername|user";
static const char id_headings[] = "sisuserid|studentid|sid|idnumber|studentnumber|id|userid";
static const char email_headings[] = "email|emailaddress|mail";

static long look_up(const StringMap *aliases, const char *alias) {
    return *alias != '\0' && string_map_has(aliases, alias) ? string_map_get(aliases, alias)
                                                            : ROSTER_NOBODY;
}

static void add_key(StringMap *aliases, const char *alias, long index) {
    long known = look_up(aliases, alias);
    string_map_set(aliases, alias,
                   known == ROSTER_NOBODY || known == index ? index : ROSTER_SEVERAL);
}

void roster_add_alias(Roster *roster, const char *alias, long index) {
    char *normal = name_normalise(alias);
    add_key(&roster->by_alias, alias, index);
    add_key(&roster->by_normalised_alias, normal, index);
    free(normal);
}

// "Last, First" is also "First Last", and Canvas's downloads call either of them lastfirst.
static void add_reversed_name(Roster *roster, const char *name, long index) {
    const char *cut = strchr(name, ',') ? strchr(name, ',') : strrchr(name, ' ');
    if (cut == NULL)
        return;
    char *reversed = text_format("%s %.*s", cut + 1, (int)(cut - name), name);
    roster_add_alias(roster, reversed, index);
    free(reversed);
}

static void add_aliases(Roster *roster, size_t index) {
    const Person *person = &roster->people[index];
    char *mailbox = text_format("%.*s", (int)strcspn(person->email, "@"), person->email);
    const char *aliases[] = {person->name,  person->login,     person->id,
                             person->email, person->canvas_id, mailbox};
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        roster_add_alias(roster, aliases[i], index);
    add_reversed_name(roster, person->name, index);
    free(mailbox);
}

long roster_find(const Roster *roster, const char *who) {
    char *normal = name_normalise(who);
    long found = look_up(&roster->by_label, who);
    found = found != ROSTER_NOBODY ? found : look_up(&roster->by_alias, who);
    found = found != ROSTER_NOBODY ? found : look_up(&roster->by_normalised_alias, normal);
    free(normal);
    return found;
}

static Person *add_person(Roster *roster) {
    roster->people = memory_grow(roster->people, roster->count, sizeof(Person));
    Person *person = &roster->people[roster->count++];
    *person = (Person){.name = text_copy(""),
                       .login = text_copy(""),
                       .id = text_copy(""),
                       .email = text_copy(""),
                       .canvas_id = text_copy(""),
                       .section = text_copy("")};
    return person;
}

static void set_if_empty(char **field, const char *value) {
    if (**field == '\0') {
        free(*field);
        *field = escape_line(value);
    }
}

static int count_headings(const CsvRow *row) {
    const char *const known[] = {name_headings, last_headings, login_headings, id_headings,
                                 email_headings};
    int count = 0;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        count += csv_row_find(row, known[i]) >= 0;
    return count;
}

// A title may be a known heading by chance, but the real headings below it then match more often.
static bool is_headings(const CsvRow *row, const CsvRow *below) {
    return count_headings(row) > count_headings(below);
}

static const char *cell(const CsvTable *table, const CsvRow *row, const char *headings) {
    return csv_row_cell(row, csv_row_find(&table->headings, headings));
}

static bool is_team_heading(const char *heading) {
    return strncasecmp(heading, "team", strlen("team")) == 0 ||
           strncasecmp(heading, "group", strlen("group")) == 0;
}

// The row's cells under the headings of teams.
static StringList team_cells(const CsvTable *table, const CsvRow *row) {
    StringList cells = {0};
    for (int i = 0; (size_t)i < table->headings.cells.count; i++) {
        char *escaped = escape_line(csv_row_cell(row, i));
        if (is_team_heading(csv_row_cell(&table->headings, i)))
            strings_add(&cells, "%s", escaped);
        free(escaped);
    }
    return cells;
}

static const char *team_under(const Roster *roster, const Person *person, const char *word,
                              const char *suffix) {
    char *heading = text_format("%s %s", word, suffix);
    const char *team = NULL;
    for (size_t i = 0; i < person->teams.count && team == NULL; i++)
        if (name_is_same(roster->team_headings.items[i], heading))
            team = person->teams.items[i];
    free(heading);
    return team;
}

const char *roster_team(const Roster *roster, const Person *person, const char *assignment,
                        bool is_team_work) {
    const char *suffixes[] = {assignment, "", "name"}, *team = NULL;
    for (size_t i = 0; i < COUNT_OF(suffixes) && team == NULL; i++) {
        team = team_under(roster, person, "team", suffixes[i]);
        if (team == NULL && is_team_work)
            team = team_under(roster, person, "group", suffixes[i]);
    }
    // An empty cell, or a dash, means no team.
    return team != NULL && name_is_same(team, team) ? team : NULL;
}

static void add_row(Roster *roster, const CsvTable *table, const CsvRow *row) {
    // In a gradebook exported from Canvas, "ID" is Canvas's own number.
    bool is_canvas = csv_row_find(&table->headings, "student") == 0 &&
                     csv_row_find(&table->headings, "id") == 1 &&
                     csv_row_find(&table->headings, "section|sisuserid|sisloginid") >= 0;
    if (is_canvas && *cell(table, row, "id") == '\0') // "Points Possible" and the like.
        return;
    Person *person = add_person(roster);
    person->is_listed = true;
    const char *first = cell(table, row, first_headings), *last = cell(table, row, last_headings);
    char *joined = text_format("%s%s%s", first, *first && *last ? " " : "", last);
    set_if_empty(&person->name, joined);
    set_if_empty(&person->name, cell(table, row, name_headings));
    set_if_empty(&person->login, cell(table, row, login_headings));
    set_if_empty(&person->id, cell(table, row, is_canvas ? "sisuserid" : id_headings));
    set_if_empty(&person->email, cell(table, row, email_headings));
    set_if_empty(&person->canvas_id, cell(table, row, is_canvas ? "id" : "canvasid|canvasuserid"));
    set_if_empty(&person->section, cell(table, row, "section"));
    person->teams = team_cells(table, row);
    free(joined);
}

static const char *best_label(const Person *person) {
    const char *labels[] = {person->login, person->id, person->email, person->name,
                            person->canvas_id};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        if (*labels[i] != '\0')
            return labels[i];
    return "";
}

static bool is_rounded(const char *id) {
    size_t digits = strspn(id, "0123456789.,");
    return digits > 0 && strncasecmp(id + digits, "e+", 2) == 0;
}

static void check_last_row(const Roster *roster, const char *path, const CsvRow *row, Text *error) {
    const Person *person = &roster->people[roster->count - 1];
    const char *label = best_label(person);
    char *normal = name_normalise(label);
    bool is_nameless = *normal == '\0';
    free(normal);
    if (is_nameless)
        text_add(error, "%s: row %d has no name, login, id or email.", path, row->number);
    else if (is_rounded(person->id) || is_rounded(person->canvas_id))
        text_add(error,
                 "%s: row %d: a spreadsheet has rounded the id to %s. Format that column as "
                 "text and enter the ids again.",
                 path, row->number, is_rounded(person->id) ? person->id : person->canvas_id);
    else if (look_up(&roster->by_label, label) != ROSTER_NOBODY)
        text_add(error, "%s: row %d: %s is listed twice.", path, row->number, label);
}

bool roster_read(Roster *roster, const char *path, const char *encoding, Text *error) {
    CsvTable table;
    csv_table_read(path, encoding, is_headings, "a column headed name, login, id or email", &table,
                   error);
    roster->team_headings = team_cells(&table, &table.headings);
    for (size_t i = 0; i < table.count && error->length == 0; i++) {
        size_t index = roster->count;
        add_row(roster, &table, &table.rows[i]);
        if (roster->count == index)
            continue;
        check_last_row(roster, path, &table.rows[i], error);
        roster->people[index].label = text_copy(best_label(&roster->people[index]));
        add_key(&roster->by_label, roster->people[index].label, index);
        add_aliases(roster, index);
    }
    csv_table_free(&table);
    return error->length == 0;
}

static bool differ(const char *a, const char *b) {
    char *normal_a = name_normalise(a), *normal_b = name_normalise(b);
    bool different = *a && *b && strcmp(normal_a, normal_b) != 0;
    free(normal_a);
    free(normal_b);
    return different;
}

// A folder's name or a user name is unique in its download, so it is matched exactly, even if
// another is similar. The name that Canvas, Moodle or Gradescope shows is not unique.
static long find_by_name(const Roster *roster, const Identity *identity, const char *canvas_id) {
    const char *name = identity->name;
    bool is_unique = strcmp(name, identity->id) == 0;
    long found = !identity->has_namesake          ? roster_find(roster, name)
                 : is_unique                      ? look_up(&roster->by_alias, name)
                 : *canvas_id || *identity->email ? ROSTER_NOBODY
                                                  : ROSTER_SEVERAL;
    if (found >= 0 && (differ(roster->people[found].canvas_id, canvas_id) ||
                       differ(roster->people[found].email, identity->email)))
        return ROSTER_NOBODY;
    return found;
}

static const char *canvas_id_of(const Identity *identity) {
    return identity->layout == LAYOUT_CANVAS && !identity_is_anonymous(identity) ? identity->id
                                                                                 : "";
}

void roster_join(Roster *roster, size_t index, const Identity *identity) {
    Person *person = &roster->people[index];
    set_if_empty(&person->name, identity->name);
    set_if_empty(&person->email, identity->email);
    set_if_empty(&person->id, identity->student_id);
    set_if_empty(&person->canvas_id, canvas_id_of(identity));
    add_aliases(roster, index);
}

size_t roster_enter(Roster *roster, const Identity *identity, bool *is_ambiguous) {
    const char *canvas_id = canvas_id_of(identity);
    const char *unique_ids[] = {identity->email, identity->student_id, canvas_id};
    long found = ROSTER_NOBODY;
    for (size_t i = 0; i < COUNT_OF(unique_ids) && found < 0; i++) {
        found = roster_find(roster, unique_ids[i]);
        // Students type their own ids into Gradescope, so the email address takes priority.
        if (found >= 0 && (differ(roster->people[found].email, identity->email) &&
                           !roster->people[found].is_listed))
            found = ROSTER_NOBODY;
    }
    if (found < 0)
        found = find_by_name(roster, identity, canvas_id);
    *is_ambiguous = found == ROSTER_SEVERAL;
    Person *person = found >= 0 ? &roster->people[found] : add_person(roster);
    if (*is_ambiguous)
        set_if_empty(&person->id, identity->id);
    roster_join(roster, person - roster->people, identity);
    return person - roster->people;
}

void roster_label(Roster *roster) {
    for (size_t i = 0; i < roster->count; i++) {
        Person *person = &roster->people[i];
        if (person->label != NULL)
            continue;
        const char *label = person->name;
        const char *suffix = *person->canvas_id ? person->canvas_id
                             : *person->email   ? person->email
                                                : person->id;
        bool is_shared = look_up(&roster->by_alias, label) == ROSTER_SEVERAL;
        person->label =
            is_shared && *suffix ? text_format("%s (%s)", label, suffix) : text_copy(label);
        long holder = look_up(&roster->by_label, person->label);
        if (holder != ROSTER_NOBODY) {
            free(person->label);
            person->label = text_format("%s (no. %zu)", label, i + 1);
        }
        add_key(&roster->by_label, person->label, i);
    }
}

void roster_free(Roster *roster) {
    for (Person *person = roster->people; person < roster->people + roster->count; person++) {
        char *owned[] = {person->label, person->name,      person->login,  person->id,
                         person->email, person->canvas_id, person->section};
        for (size_t i = 0; i < COUNT_OF(owned); i++)
            free(owned[i]);
        strings_free(&person->teams);
    }
    strings_free(&roster->team_headings);
    free(roster->people);
    string_map_free(&roster->by_label);
    string_map_free(&roster->by_alias);
    string_map_free(&roster->by_normalised_alias);
    *roster = (Roster){0};
}

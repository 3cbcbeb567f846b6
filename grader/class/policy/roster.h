// Who is in the class. The roster file starts the list, and each submitter is then found in it or
// added to it. A submitter who could be two people is never given to either.
#pragma once

#include "common/base/string_list.h"
#include "grader/class/intake/identity.h"
#include "grader/class/support/string_map.h"

// Every string is "" where it is not known.
typedef struct {
    char *label; // Unique: the `student` column of grades.csv. Set by roster_label().
    char *name;
    char *login;
    char *id; // The institution's.
    char *email;
    char *canvas_id;
    char *section;
    bool is_listed;   // In the roster file.
    StringList teams; // One for each of the roster's team_headings, if they are listed.
} Person;

// Starts as {0}.
typedef struct {
    Person *people;
    size_t count;
    // From each way of naming someone to their index, or to ROSTER_SEVERAL.
    StringMap by_label, by_alias, by_normalised_alias;
    StringList team_headings; // Those that start with "team" or "group".
} Roster;

enum { ROSTER_NOBODY = -1, ROSTER_SEVERAL = -2 };

bool roster_read(Roster *roster, const char *path, const char *encoding, Text *error);
void roster_free(Roster *roster);

// The submitter's index. `is_ambiguous` is set if they were added because their name fits several.
size_t roster_enter(Roster *roster, const Identity *identity, bool *is_ambiguous);

// Enters a submitter who is known to be the person at `index`.
void roster_join(Roster *roster, size_t index, const Identity *identity);
// Lets roster_find find the person by one more name.
void roster_add_alias(Roster *roster, const char *alias, long index);

// The person's team, or NULL. A column for the assignment, such as "team lab-2", takes priority.
// A column headed "group" may hold tutorial groups, so it is read only if `is_team_work`.
const char *roster_team(const Roster *roster, const Person *person, const char *assignment,
                        bool is_team_work);

// Call once, when everyone has been entered.
void roster_label(Roster *roster);

// Finds a label, name, login, id or email address. Gives an index, ROSTER_NOBODY or ROSTER_SEVERAL.
long roster_find(const Roster *roster, const char *who);

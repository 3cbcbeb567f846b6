#include "grader/class/commands/options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "grader/class/support/escape.h"
#include "grader/sandbox/sandbox.h"

bool options_read(int count, char **arguments, const char *allowed, CommandOptions *options,
                  Text *error) {
    *options = (CommandOptions){0};
    const char *sbatch = NULL;
    const struct {
        const char *name;
        const char **value;
        bool *flag;
    } known[] = {
        {"out", &options->out, NULL},
        {"course", &options->course, NULL},
        {"assignment", &options->assignment, NULL},
        {"worksheet", &options->worksheet, NULL},
        {"times", &options->times, NULL},
        {"reason", &options->reason, NULL},
        {"undo", NULL, &options->undo},
        {"jobs", &options->jobs, NULL},
        {"device", &options->device, NULL},
        {"seed", &options->seed, NULL},
        {"sbatch", &sbatch, NULL},
        {"slurm", NULL, &options->slurm},
        {"no-sandbox", NULL, &options->no_sandbox},
        {"keep", NULL, &options->keep},
        {"json", NULL, &options->json},
        {"autolab", NULL, &options->autolab},
        {"solutions", NULL, &options->solutions},
        {"show-hidden", NULL, &options->show_hidden},
    };
    struct option table[COUNT_OF(known) + 1] = {0};
    for (size_t i = 0, used = 0; i < COUNT_OF(known); i++)
        if (strstr(allowed, known[i].name))
            table[used++] = (struct option){known[i].name, known[i].value != NULL, NULL, (int)i};
    optind = 0;
    for (int found; (found = getopt_long(count, arguments, ":", table, NULL)) != -1;
         sbatch = NULL) {
        if (found == '?' || found == ':') {
            text_add(error, "%s %s. See `grader %s --help`.", arguments[optind - 1],
                     found == ':' ? "needs a value" : "is not an option here", arguments[0]);
            return false;
        }
        if (known[found].value != NULL)
            *known[found].value = optarg;
        else
            *known[found].flag = true;
        if (sbatch != NULL)
            strings_add(&options->sbatch, "%s", sbatch);
    }
    for (int i = optind; i < count; i++)
        strings_add(&options->operands, "%s", arguments[i]);
    return true;
}

void options_free(CommandOptions *options) {
    strings_free(&options->operands);
    strings_free(&options->sbatch);
}

static void print_message(const Text *message) {
    char *escaped = escape_text(message->chars);
    fflush(stdout);
    fprintf(stderr, "grader: %s%s", escaped, text_ends_with(escaped, "\n") ? "" : "\n");
    free(escaped);
}

bool options_check_sandbox(const CommandOptions *options, const char *root,
                           const char *const *paths, Text *error) {
    Sandbox sandbox;
    Text message = {0};
    bool usable = sandbox_open(&sandbox, root, options->no_sandbox, &message);
    if (!usable)
        text_add(error, "%s", text_chars(&message));
    else if (message.length > 0)
        print_message(&message);
    for (; usable && *paths != NULL && sandbox.isolation != ISOLATION_NONE; paths++)
        usable = sandbox_hides(&sandbox, *paths, error);
    text_free(&message);
    sandbox_close(&sandbox);
    return usable;
}

int options_report_error(int code, Text *error) {
    if (error->length > 0) {
        print_message(error);
        code = GRADER_REFUSED;
    }
    text_free(error);
    return code;
}

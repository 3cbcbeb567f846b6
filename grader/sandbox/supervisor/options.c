#include "grader/sandbox/supervisor/options.h"

#include <getopt.h>
#include <stdlib.h>

static const struct option long_options[] = {
    {"link", required_argument, NULL, 'l'},     {"uid", required_argument, NULL, 'u'},
    {"shared-account", no_argument, NULL, 'a'}, {"landlock", no_argument, NULL, 'L'},
    {"read", required_argument, NULL, 'r'},     {"device", required_argument, NULL, 'v'},
    {"folder", required_argument, NULL, 'w'},

    {"builds", no_argument, NULL, 'b'},         {"memory", required_argument, NULL, 'm'},
    {"disk", required_argument, NULL, 'd'},     {"tasks", required_argument, NULL, 't'},
    {"best-effort", no_argument, NULL, 'e'},    {0},
};

static bool take_option(int option, const char *value, SupervisorOptions *options) {
    long number = value != NULL ? strtol(value, NULL, 10) : 0;
    switch (option) {
    case 'l':
        options->link = number;
        break;
    case 'u':
        options->uid = number;
        break;
    case 'a':
        options->shared_account = true;
        break;
    case 'L':
        options->landlock = true;
        break;
    case 'e':
        options->best_effort = true;
        break;
    case 'r':
        strings_add(&options->readable, "%s", value);
        break;
    case 'v':
        strings_add(&options->devices, "%s", value);
        break;
    case 'w':
        options->folder = value;
        break;
    case 'b':
        options->builds = true;
        break;
    case 'm':
        options->memory_mib = number;
        break;
    case 'd':
        options->disk_mib = number;
        break;
    case 't':
        options->tasks = number;
        break;
    default:
        return false;
    }
    return true;
}

bool supervisor_options_read(int count, char **arguments, SupervisorOptions *options) {
    *options = (SupervisorOptions){.link = -1};
    int option;
    while ((option = getopt_long(count, arguments, "+", long_options, NULL)) != -1)
        if (!take_option(option, optarg, options))
            return false;
    options->command = arguments + optind;
    return options->link >= 0 && options->folder != NULL && optind < count;
}

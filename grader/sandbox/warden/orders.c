#include "grader/sandbox/warden/orders.h"

#include <getopt.h>
#include <stdlib.h>

static const struct option options[] = {
    {"link", required_argument, NULL, 'l'},     {"uid", required_argument, NULL, 'u'},
    {"shared-account", no_argument, NULL, 'a'}, {"landlock", no_argument, NULL, 'L'},
    {"read", required_argument, NULL, 'r'},     {"device", required_argument, NULL, 'v'},
    {"folder", required_argument, NULL, 'w'},

    {"builds", no_argument, NULL, 'b'},         {"memory", required_argument, NULL, 'm'},
    {"disk", required_argument, NULL, 'd'},     {"tasks", required_argument, NULL, 't'},
    {"best-effort", no_argument, NULL, 'e'},    {0},
};

static bool take_option(int option, const char *value, Orders *orders) {
    long number = value != NULL ? strtol(value, NULL, 10) : 0;
    switch (option) {
    case 'l':
        orders->link = number;
        break;
    case 'u':
        orders->uid = number;
        break;
    case 'a':
        orders->shared_account = true;
        break;
    case 'L':
        orders->landlock = true;
        break;
    case 'e':
        orders->best_effort = true;
        break;
    case 'r':
        strings_add(&orders->readable, "%s", value);
        break;
    case 'v':
        strings_add(&orders->devices, "%s", value);
        break;
    case 'w':
        orders->folder = value;
        break;
    case 'b':
        orders->builds = true;
        break;
    case 'm':
        orders->memory_mib = number;
        break;
    case 'd':
        orders->disk_mib = number;
        break;
    case 't':
        orders->tasks = number;
        break;
    default:
        return false;
    }
    return true;
}

bool orders_read(int count, char **arguments, Orders *orders) {
    *orders = (Orders){.link = -1};
    int option;
    while ((option = getopt_long(count, arguments, "+", options, NULL)) != -1)
        if (!take_option(option, optarg, orders))
            return false;
    orders->command = arguments + optind;
    return orders->link >= 0 && orders->folder != NULL && optind < count;
}

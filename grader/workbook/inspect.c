// workbook inspect: builds a whole program twice, runs both builds, and reports what they find.
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/base/file.h"
#include "common/base/memory.h"
#include "common/openmp/flags.h"
#include "grader/engine/report/report.h"
#include "grader/engine/run/evidence_reader.h"
#include "grader/engine/run/sanitizer.h"
#include "grader/workbook/commands.h"
#include "grader/workbook/lines.h"
#include "grader/workbook/screen.h"
#include "grader/workbook/specimen.h"

#define SANITIZER_FLAGS "-g -fopenmp -fsanitize=address,undefined -fno-sanitize-recover=all"
#define CUDA_FLAGS "-Xcompiler -fopenmp"

enum { BAR_WIDTH = 40, MOST_BARS = 16 };

// Of the two builds: the probe's and the sanitizers', or the optimised and the -G.
static const char *const names[] = {"first", "second"};

typedef struct {
    Specimen specimen;
    StringList seen; // "KIND FILE LINE" of what has been shown: both runs may find the same.
    int counts[3];   // By severity.
} Inspection;

static void print_source(const char *path, int first, int second) {
    StringList lines;
    lines_read(path, &lines);
    for (size_t line = 1; line <= lines.count; line++)
        if ((int)line == first || (int)line == second)
            screen_print(INK_PLAIN, "%5zu | %.200s\n", line, lines.items[line - 1]);
    strings_free(&lines);
}

static bool is_new(Inspection *inspection, const Finding *finding, const char *file) {
    StringList *seen = &inspection->seen;
    strings_add(seen, "%s %s %d", finding->kind, file, finding->line);
    for (size_t i = 0; i + 1 < seen->count; i++)
        if (strcmp(seen->items[i], seen->items[seen->count - 1]) == 0)
            return false;
    return true;
}

static void show(Inspection *inspection, const Finding *finding) {
    static const char *const labels[] = {"", "note: ", "not graded: "};
    const char *file = finding->file != NULL ? finding->file : inspection->specimen.files.items[0];
    if (!is_new(inspection, finding, file))
        return;
    inspection->counts[finding->severity]++;
    screen_print(INK_BOLD, finding->line > 0 ? "\n%s:%d: " : "\n%s: ", file, finding->line);
    screen_print(finding->severity == SEVERITY_FAULT ? INK_RED : INK_YELLOW, "%s%s",
                 labels[finding->severity], finding->summary);
    screen_print(INK_FAINT, " [%s]\n", finding->kind);
    print_source(file, finding->line, finding->other_line);
    Text advice = {0};
    report_paragraph(&advice, finding->advice != NULL ? finding->advice : "");
    fputs(text_chars(&advice), stdout);
    text_free(&advice);
}

// A record has only a file's name. One that the user did not name is a header, by that name.
static const char *path_of(const Inspection *inspection, const char *name) {
    const StringList *files = &inspection->specimen.files;
    for (size_t i = 0; i < files->count; i++)
        if (strcmp(file_name(files->items[i]), name) == 0)
            return files->items[i];
    return name[0] != '\0' ? name : NULL;
}

// The engine reads records for one file at a time, so each row is read for the file that it names.
static void show_records(Inspection *inspection, const char *records) {
    StringList rows = lines_split(records);
    for (size_t i = 0; i < rows.count; i++) {
        char name[256] = "";
        sscanf(rows.items[i], "%*[^\t]\t%*[^\t]%*1[\t]%255[^\t]", name);
        Evidence evidence = evidence_read(rows.items[i], name);
        if (evidence.finding_count > 0) {
            evidence.findings[0].file = path_of(inspection, name);
            show(inspection, &evidence.findings[0]);
        }
        evidence_free(&evidence);
    }
    strings_free(&rows);
}

// Of the user's files, the one that the report mentions first is where the fault happened.
static const char *file_at_fault(const StringList *files, const char *report) {
    const char *file = files->items[0], *earliest = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const char *mention = strstr(report, file_name(files->items[i]));
        if (mention != NULL && (earliest == NULL || mention < earliest)) {
            earliest = mention;
            file = files->items[i];
        }
    }
    return file;
}

static void show_sanitizer(Inspection *inspection, const char *errors) {
    const char *file = file_at_fault(&inspection->specimen.files, errors);
    SanitizerReport report;
    if (!sanitizer_read(errors, file_name(file), NULL, &report))
        return;
    show(inspection, &(Finding){.kind = report.kind,
                                .file = file,
                                .line = report.line,
                                .summary = text_chars(&report.summary),
                                .advice = report.advice});
    text_free(&report.summary);
}

// For a bad end that no finding explains.
static void show_ending(Inspection *inspection, const SpecimenRun *run, const char *program) {
    bool explained =
        inspection->counts[SEVERITY_FAULT] > 0 || specimen_run_has(run, "unsupported\t");
    if ((run->signal == 0 && run->code == 0) || (explained && run->signal != SIGALRM))
        return;
    Text summary = {0};
    Finding finding = {.kind = run->signal == 0 ? "exit-code" : "crash"};
    if (run->signal == SIGALRM) {
        text_add(&summary, "the program was stopped after %d s",
                 inspection->specimen.request->timeout_seconds);
        finding.kind = "timeout";
        finding.advice =
            "If it has no endless loop, give it less to do, or more time with --timeout.";
    } else if (run->signal != 0) {
        text_add(&summary, "the program was ended by a signal: %s", strsignal(run->signal));
    } else {
        text_add(&summary, "the program exited with code %d", run->code);
    }
    Evidence evidence = evidence_read(run->records, "");
    char *path = text_format("%s/%s", inspection->specimen.scratch, program);
    SourceLine source;
    if (evidence.stack.count > 0 && stack_find_line(path, &evidence.stack, NULL, &source)) {
        finding.file = path_of(inspection, source.file);
        finding.line = source.line;
    }
    finding.summary = summary.chars;
    show(inspection, &finding);
    free(path);
    evidence_free(&evidence);
    text_free(&summary);
}

// One run that ends shows that the program does, so the other was only slowed by its checks.
static void show_endings(Inspection *inspection, const SpecimenRun *runs) {
    static const Finding unfinished = {
        .severity = SEVERITY_UNSUPPORTED,
        .kind = "timeout",
        .summary = "some checks did not finish in time",
        .advice = "Give the program less to do, or more time with --timeout."};
    for (int i = 0; i < 2; i++) {
        if (runs[i].signal == SIGALRM && runs[1 - i].signal != SIGALRM)
            show(inspection, &unfinished);
        else
            show_ending(inspection, &runs[i], names[i]);
    }
}

static void show_work(const char *records) {
    Evidence evidence = evidence_read(records, "");
    const Count *total = counts_find(&evidence.counts, "team work");
    for (int thread = 0; total != NULL && total->total > 0 && thread < MOST_BARS; thread++) {
        char name[16], bar[BAR_WIDTH + 1] = "";
        snprintf(name, sizeof name, "work.%d", thread);
        const Count *work = counts_find(&evidence.counts, name);
        if (work == NULL || work->total < 0 || work->total > total->total)
            break;
        memset(bar, '#', (size_t)(BAR_WIDTH * work->total / total->total));
        printf("%s  thread %-2d %3.0f%% %s\n", thread == 0 ? "\nWho did the teams' work:\n" : "",
               thread, 100 * work->total / total->total, bar);
    }
    evidence_free(&evidence);
}

// No run can see a lost pragma or an unset variable, but gcc does. Its other warnings cost nothing.
static void count_warnings(Inspection *inspection, const char *output) {
    static const char *const signs[] = {"ignoring '#pragma omp",    "ignoring '#pragma parallel",
                                        "ignoring '#pragma for",    "ignoring '#pragma critical",
                                        "ignoring '#pragma atomic", "[-Wuninitialized]"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        for (const char *at = output; (at = strstr(at, signs[i])) != NULL; at++)
            inspection->counts[SEVERITY_FAULT]++;
}

static bool build_both(Inspection *inspection) {
    const Specimen *specimen = &inspection->specimen;
    Text output = {0}, again = {0};
    bool built;
    if (specimen->cuda)
        built = specimen_build(specimen, names[0], CUDA_FLAGS, CUDA_FLAGS, NULL, &output) &&
                specimen_build(specimen, names[1], "-G " CUDA_FLAGS, CUDA_FLAGS, NULL, &again);
    else
        built = specimen_build(specimen, "", "-O2 -fopenmp -Wall", NULL, NULL, &output) &&
                specimen_build(specimen, names[1], SANITIZER_FLAGS, SANITIZER_FLAGS " -lm", NULL,
                               &again) &&
                specimen_build(specimen, names[0], PROBE_COMPILE_FLAGS, PROBE_LINK_FLAGS " -lm",
                               "libprobe.a", &again);
    specimen_show_diagnostics(!built && again.length > 0 ? &again : &output);
    count_warnings(inspection, text_chars(&output));
    text_free(&again);
    text_free(&output);
    return built;
}

static int print_conclusion(const Inspection *inspection) {
    int faults = inspection->counts[SEVERITY_FAULT];
    if (faults > 0) {
        screen_print(INK_RED, "\ninspect: %d problem%s\n", faults, faults == 1 ? "" : "s");
        return EXIT_WORK_TO_DO;
    }
    if (inspection->counts[SEVERITY_UNSUPPORTED] > 0) {
        screen_print(INK_YELLOW, "\ninspect: no problem found, but not everything was checked\n");
        return EXIT_NOT_GRADED;
    }
    screen_print(INK_GREEN, "\ninspect: no problem found in this run\n");
    return EXIT_WELL;
}

static int examine(Inspection *inspection) {
    Specimen *specimen = &inspection->specimen;
    if (!build_both(inspection)) {
        screen_print(INK_RED, "\ninspect: the program does not build\n");
        return EXIT_WORK_TO_DO;
    }
    SpecimenRun runs[2] = {specimen_run(specimen, names[0])};
    show_records(inspection, runs[0].records);
    // These would only hang again: a deadlock on real threads, or a slower build of a kernel.
    if (specimen_run_has(&runs[0], "fault\tdeadlock\t") ||
        specimen_run_has(&runs[0], "fault\tendless-loop\t") ||
        (specimen->cuda && runs[0].signal == SIGALRM)) {
        show_ending(inspection, &runs[0], names[0]);
    } else {
        runs[1] = specimen_run(specimen, names[1]);
        show_records(inspection, runs[1].records);
        show_sanitizer(inspection, text_chars(&runs[1].errors));
        show_endings(inspection, runs);
    }
    show_work(runs[0].records);
    specimen_run_free(&runs[0]);
    specimen_run_free(&runs[1]);
    return print_conclusion(inspection);
}

int command_inspect(const char *root, const Request *request) {
    if (request->device != NULL && strcmp(request->device, "gpu") == 0)
        return screen_trouble(
            "inspect's checks are the simulator's. On a GPU, use compute-sanitizer.");
    Inspection inspection = {0};
    int code = specimen_open(&inspection.specimen, root, request);
    if (code == EXIT_WELL)
        code = examine(&inspection);
    specimen_close(&inspection.specimen);
    strings_free(&inspection.seen);
    return code;
}

#include "common/sim/checks/state/finding_filter.h"

#include <stdlib.h>
#include <string.h>

#include "common/base/memory.h"
#include "common/sim/checks/order/access_record.h"

enum { RANK_FINAL = UINT8_MAX };

static const struct {
    const char *name;
    Severity severity;
} kinds[KIND_COUNT] = {
    [KIND_OUT_OF_BOUNDS] = {"out-of-bounds", SEVERITY_FAULT},
    [KIND_MISALIGNED] = {"misaligned", SEVERITY_FAULT},
    [KIND_USE_AFTER_FREE] = {"use-after-free", SEVERITY_FAULT},
    [KIND_NULL_POINTER] = {"null-pointer", SEVERITY_FAULT},
    [KIND_HOST_POINTER] = {"host-pointer", SEVERITY_FAULT},
    [KIND_WILD_POINTER] = {"wild-pointer", SEVERITY_FAULT},
    [KIND_UNWRITTEN_READ] = {"unwritten-read", SEVERITY_FAULT},
    [KIND_UNWRITTEN_COPY] = {"unwritten-copy", SEVERITY_NOTE},
    [KIND_SHARED_RACE] = {"shared-race", SEVERITY_FAULT},
    [KIND_GLOBAL_RACE] = {"global-race", SEVERITY_FAULT},
    [KIND_STREAM_RACE] = {"stream-race", SEVERITY_FAULT},
    [KIND_SAME_VALUE] = {"same-value", SEVERITY_NOTE},
    [KIND_DIVERGENT_BARRIER] = {"divergent-barrier", SEVERITY_FAULT},
    [KIND_WARP_MASK] = {"warp-mask", SEVERITY_FAULT},
    [KIND_DEADLOCK] = {"deadlock", SEVERITY_FAULT},
    [KIND_ENDLESS_LOOP] = {"endless-loop", SEVERITY_FAULT},
    [KIND_ASSERT] = {"assert", SEVERITY_FAULT},
    [KIND_TRAP] = {"trap", SEVERITY_FAULT},
    [KIND_STACK_OVERFLOW] = {"stack-overflow", SEVERITY_FAULT},
    [KIND_UNSUPPORTED] = {"unsupported", SEVERITY_UNSUPPORTED},
};

static void report_free(Report *report) {
    text_free(&report->summary);
    text_free(&report->advice);
}

void findings_init(Findings *findings) {
    *findings = (Findings){.sites = memory_grow(NULL, 0, sizeof(Site)), .site_count = 1};
}

void findings_free(Findings *findings) {
    for (int i = 0; i < findings->site_count; i++)
        free(findings->sites[i].file);
    for (size_t i = 0; i < findings->held_count; i++)
        report_free(&findings->held[i]);
    free(findings->sites);
    free(findings->calls);
    free(findings->held);
}

int findings_site(Findings *findings, const char *file, int line) {
    for (int i = 1; file != NULL && i < findings->site_count; i++)
        if (findings->sites[i].line == line && strcmp(findings->sites[i].file, file) == 0)
            return i;
    if (file == NULL || findings->site_count == STAMP_SITES)
        return 0;
    findings->sites = memory_grow(findings->sites, findings->site_count, sizeof(Site));
    findings->sites[findings->site_count] = (Site){.file = text_copy(file), .line = line};
    return findings->site_count++;
}

static bool is_same_stack(const Stack *a, const Stack *b) {
    return a->count == b->count &&
           memcmp(a->addresses, b->addresses, a->count * sizeof a->addresses[0]) == 0;
}

int findings_call_site(Findings *findings, const Stack *stack) {
    for (size_t i = 0; i < findings->call_count; i++)
        if (is_same_stack(&findings->calls[i].stack, stack))
            return findings->calls[i].site;
    SourceLine found;
    int site = 0;
    if (stack->count > 0 && evidence_find_line(stack, &found))
        site = findings_site(findings, found.file, found.line);
    findings->calls = memory_grow(findings->calls, findings->call_count, sizeof(CallSite));
    findings->calls[findings->call_count++] = (CallSite){*stack, site};
    return site;
}

static void send(Findings *findings, Report *report) {
    Site *site = &findings->sites[report->site];
    site->ranks[report->kind] = RANK_FINAL;
    evidence_finding(&(Finding){
        .severity = kinds[report->kind].severity,
        .kind = kinds[report->kind].name,
        .file = site->file,
        .line = site->line,
        .other_line = findings->sites[report->other_site].line,
        .summary = text_chars(&report->summary),
        .advice = text_chars(&report->advice),
    });
    report_free(report);
}

// A held report stays in the list when it is bettered or explained, but no longer has its line's
// rank, and so is never sent.
void findings_add(Findings *findings, Report *report) {
    if (!findings_want(findings, report)) {
        report_free(report);
    } else if (report->hold == HOLD_NOT) {
        send(findings, report);
    } else {
        findings->sites[report->site].ranks[report->kind] = report->rank;
        findings->held = memory_resize(findings->held, findings->held_count + 1, sizeof *report);
        findings->held[findings->held_count++] = *report;
    }
}

void findings_explain(Findings *findings, Kind kind, int site) {
    findings->sites[site].ranks[kind] = RANK_FINAL;
}

void findings_release(Findings *findings, Hold hold) {
    size_t kept = 0;
    for (size_t i = 0; i < findings->held_count; i++) {
        Report *report = &findings->held[i];
        if (findings->sites[report->site].ranks[report->kind] != report->rank)
            report_free(report);
        else if (report->hold <= hold)
            send(findings, report);
        else
            findings->held[kept++] = *report;
    }
    findings->held_count = kept;
}

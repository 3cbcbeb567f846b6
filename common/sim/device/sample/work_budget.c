#include "common/sim/device/sample/work_budget.h"

enum { CASE_BUDGET = 3000000, LAUNCH_BUDGET = 1000000, BLOCK_BUDGET = 400000 };

// Only a page that is written takes memory: 64 MiB at most in a case.
enum { PAGE_BITS = 12, READ_PAGE_COST = 24, WRITTEN_PAGE_COST = 192 };

static uint64_t limit_within(const WorkBudget *budget, uint64_t amount, uint64_t outer_limit) {
    return budget->spent + amount < outer_limit ? budget->spent + amount : outer_limit;
}

void budget_begin_launch(WorkBudget *budget) {
    budget->launch_limit = limit_within(budget, LAUNCH_BUDGET, CASE_BUDGET);
}

bool budget_begin_block(WorkBudget *budget) {
    budget->block_limit = limit_within(budget, BLOCK_BUDGET, budget->launch_limit);
    budget_charge(budget, 0);
    return !budget->is_used_up;
}

static void charge_page(WorkBudget *budget, uint64_t address, bool writes) {
    uint64_t key = (address >> PAGE_BITS) * 2 + writes;
    uint64_t *slot = &budget->pages[(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) % BUDGET_PAGE_SLOTS];
    if (*slot != key)
        budget_charge(budget, writes ? WRITTEN_PAGE_COST : READ_PAGE_COST);
    *slot = key;
}

void budget_charge_pages(WorkBudget *budget, const Event *event) {
    const WarpAccess *access = &event->access;
    bool is_one_page = access->lowest >> PAGE_BITS == access->highest >> PAGE_BITS;
    FOR_EACH_LANE(lane, is_one_page ? 1u << first_lane(event->mask) : event->mask)
        charge_page(budget, access->address[lane], access->kind != ACCESS_LOAD);
}

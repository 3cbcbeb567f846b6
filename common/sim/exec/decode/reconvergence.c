#include "common/sim/exec/decode/reconvergence.h"

#include <stdlib.h>

#include "common/base/memory.h"

typedef struct {
    int from;
    int next; // Another edge into the same op, or 0.
} Edge;

typedef struct {
    Op *ops;
    int *order; // [rank] Only the ops that can be reached.
    int count;
    int *first_edge; // [op]
    Edge *edges;
    int edge_count;
    int *loop; // [op] 1 + the head of the latest loop that it was found in.
    int *work;
    uint64_t steps; // Not yet passed to decoder_charge.
} Flow;

// The targets of the op, then the op after it. -1 past the last.
static int successor(const Flow *flow, int from, int which) {
    const Op *op = &flow->ops[from];
    if (which < op->target_count)
        return op->targets[which] - flow->ops;
    return which == op->target_count && !op->ends_flow ? from + 1 : -1;
}

static void add_edge(Flow *flow, int from, int to) {
    flow->edges = memory_grow(flow->edges, flow->edge_count, sizeof(Edge));
    flow->edges[flow->edge_count] = (Edge){from, flow->first_edge[to]};
    flow->first_edge[to] = flow->edge_count++;
}

// A depth-first search, which finishes each op after all that follow it.
static void order_by_search(Flow *flow, int op_count) {
    int *tried = memory_new(op_count, sizeof *tried), *finished = flow->loop, depth = 0;
    flow->work[depth++] = 0;
    while (depth > 0) {
        int from = flow->work[depth - 1], to = successor(flow, from, tried[from]++);
        if (to < 0) {
            finished[flow->count++] = flow->work[--depth];
            continue;
        }
        add_edge(flow, from, to);
        if (tried[to] == 0)
            flow->work[depth++] = to;
    }
    for (int rank = 0; rank < flow->count; rank++) {
        flow->order[rank] = finished[flow->count - 1 - rank];
        flow->ops[flow->order[rank]].rank = rank;
    }
    memset(finished, 0, op_count * sizeof *finished);
    free(tried);
}

// Marks the ops from which `head` is reached again. Returns the highest rank among them.
static int mark_loop(Flow *flow, int head) {
    int first = flow->ops[head].rank, last = first, waiting = 0;
    flow->loop[head] = head + 1;
    flow->work[waiting++] = head;
    while (waiting > 0) {
        for (int e = flow->first_edge[flow->work[--waiting]]; e != 0; e = flow->edges[e].next) {
            flow->steps++;
            int from = flow->edges[e].from, rank = flow->ops[from].rank;
            if (rank < first || flow->loop[from] == head + 1)
                continue;
            flow->loop[from] = head + 1;
            flow->work[waiting++] = from;
            last = rank > last ? rank : last;
        }
    }
    return last;
}

// Moves whatever is ranked inside the loop, but is no part of it, to just after it.
static void close_up_loop(Flow *flow, int head) {
    int first = flow->ops[head].rank, last = mark_loop(flow, head), next = first, moved = 0;
    for (int rank = first; rank <= last; rank++) {
        int op = flow->order[rank];
        if (flow->loop[op] == head + 1)
            flow->order[next++] = op;
        else
            flow->work[moved++] = op;
    }
    flow->steps += last - first;
    memcpy(&flow->order[next], flow->work, moved * sizeof(int));
    for (int rank = first; rank <= last; rank++)
        flow->ops[flow->order[rank]].rank = rank;
}

static void mark_joins(Routine *routine) {
    for (Op *op = routine->ops; op < routine->ops + routine->op_count - 1; op++) {
        for (int i = 0; i < op->target_count; i++)
            routine->ops[op->targets[i] - routine->ops].is_join = true;
        Unit unit = op->instruction.unit;
        op[1].is_join |= unit == UNIT_CONTROL || unit == UNIT_BARRIER || unit == UNIT_SHUFFLE;
    }
}

// A loop usually returns to its head by a branch, which checks whether the loop waits or never
// ends. A loop that is entered in the middle can instead fall through to its head, with no branch.
// Every backward branch over that point then makes the check.
static void mark_loop_branches(Routine *routine) {
    int last_head = 0; // The last op so far that a loop falls through to.
    for (int i = 1; i < routine->op_count; i++) {
        Op *op = &routine->ops[i];
        const Op *before = op - 1;
        if (!before->ends_flow && before->target_count == 0 && op->rank < before->rank)
            last_head = i;
        for (int k = 0; k < op->target_count; k++)
            op->closes_loop |= op->targets[k] - routine->ops < last_head;
    }
}

void flow_rank(Decoder *decoder) {
    Routine *routine = decoder->routine;
    int count = routine->op_count;
    Flow flow = {.ops = routine->ops,
                 .order = memory_new(count, sizeof(int)),
                 .first_edge = memory_new(count, sizeof(int)),
                 .loop = memory_new(count, sizeof(int)),
                 .work = memory_new(count, sizeof(int))};
    add_edge(&flow, 0, 0); // Edge 0 stands for none.
    order_by_search(&flow, count);
    for (int rank = 0; rank < flow.count && decoder_charge(decoder, flow.steps); rank++) {
        flow.steps = 0;
        close_up_loop(&flow, flow.order[rank]);
    }
    mark_joins(routine);
    mark_loop_branches(routine);
    free(flow.order);
    free(flow.first_edge);
    free(flow.edges);
    free(flow.loop);
    free(flow.work);
}

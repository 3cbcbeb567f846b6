#include "common/sim/exec/decode/reconvergence.h"

#include <stdlib.h>

#include "common/base/memory.h"

typedef struct {
    int from;
    int next; // Another edge into the same op, or 0.
} FlowEdge;

typedef struct {
    Op *ops;
    int *order; // [rank] Only the ops that can be reached.
    int count;
    int *first_edge; // [op]
    FlowEdge *edges;
    int edge_count;
    int *loop; // [op] 1 + the head of the last loop that it was found in.
    int *work;
    uint64_t steps; // Not yet passed to decoder_charge.
} ControlFlowGraph;

// Returns the op's branch targets for `which` from 0, then the next op, and then -1.
static int successor(const ControlFlowGraph *graph, int from, int which) {
    const Op *op = &graph->ops[from];
    if (which < op->target_count)
        return op->targets[which] - graph->ops;
    return which == op->target_count && !op->never_falls_through ? from + 1 : -1;
}

static void add_edge(ControlFlowGraph *graph, int from, int to) {
    graph->edges = memory_grow(graph->edges, graph->edge_count, sizeof(FlowEdge));
    graph->edges[graph->edge_count] = (FlowEdge){from, graph->first_edge[to]};
    graph->first_edge[to] = graph->edge_count++;
}

// Ranks the ops in reverse postorder of a depth-first search.
static void order_by_search(ControlFlowGraph *graph, int op_count) {
    int *tried = memory_new(op_count, sizeof *tried), *finished = graph->loop, depth = 0;
    graph->work[depth++] = 0;
    while (depth > 0) {
        int from = graph->work[depth - 1], to = successor(graph, from, tried[from]++);
        if (to < 0) {
            finished[graph->count++] = graph->work[--depth];
            continue;
        }
        add_edge(graph, from, to);
        if (tried[to] == 0)
            graph->work[depth++] = to;
    }
    for (int rank = 0; rank < graph->count; rank++) {
        graph->order[rank] = finished[graph->count - 1 - rank];
        graph->ops[graph->order[rank]].rank = rank;
    }
    memset(finished, 0, op_count * sizeof *finished);
    free(tried);
}

// Marks the ops from which `head` is reached again. Returns the highest rank among them.
static int mark_loop(ControlFlowGraph *graph, int head) {
    int first = graph->ops[head].rank, last = first, waiting = 0;
    graph->loop[head] = head + 1;
    graph->work[waiting++] = head;
    while (waiting > 0) {
        for (int e = graph->first_edge[graph->work[--waiting]]; e != 0; e = graph->edges[e].next) {
            graph->steps++;
            int from = graph->edges[e].from, rank = graph->ops[from].rank;
            if (rank < first || graph->loop[from] == head + 1)
                continue;
            graph->loop[from] = head + 1;
            graph->work[waiting++] = from;
            last = rank > last ? rank : last;
        }
    }
    return last;
}

// Moves the ops that are ranked inside the loop, but do not belong to it, to just after the loop.
static void make_loop_contiguous(ControlFlowGraph *graph, int head) {
    int first = graph->ops[head].rank, last = mark_loop(graph, head), next = first, moved = 0;
    for (int rank = first; rank <= last; rank++) {
        int op = graph->order[rank];
        if (graph->loop[op] == head + 1)
            graph->order[next++] = op;
        else
            graph->work[moved++] = op;
    }
    graph->steps += last - first;
    memcpy(&graph->order[next], graph->work, moved * sizeof(int));
    for (int rank = first; rank <= last; rank++)
        graph->ops[graph->order[rank]].rank = rank;
}

static void mark_joins(Routine *routine) {
    for (Op *op = routine->ops; op < routine->ops + routine->op_count - 1; op++) {
        for (int i = 0; i < op->target_count; i++)
            routine->ops[op->targets[i] - routine->ops].is_join = true;
        ExecutionUnit unit = op->instruction.unit;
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
        if (!before->never_falls_through && before->target_count == 0 && op->rank < before->rank)
            last_head = i;
        for (int k = 0; k < op->target_count; k++)
            op->closes_loop |= op->targets[k] - routine->ops < last_head;
    }
}

void reconvergence_rank_ops(Decoder *decoder) {
    Routine *routine = decoder->routine;
    int count = routine->op_count;
    ControlFlowGraph graph = {.ops = routine->ops,
                              .order = memory_new(count, sizeof(int)),
                              .first_edge = memory_new(count, sizeof(int)),
                              .loop = memory_new(count, sizeof(int)),
                              .work = memory_new(count, sizeof(int))};
    add_edge(&graph, 0, 0); // Edge 0 is unused, so that 0 can end a list.
    order_by_search(&graph, count);
    for (int rank = 0; rank < graph.count && decoder_charge(decoder, graph.steps); rank++) {
        graph.steps = 0;
        make_loop_contiguous(&graph, graph.order[rank]);
    }
    mark_joins(routine);
    mark_loop_branches(routine);
    free(graph.order);
    free(graph.first_edge);
    free(graph.edges);
    free(graph.loop);
    free(graph.work);
}

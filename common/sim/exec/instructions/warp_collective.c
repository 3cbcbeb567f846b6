#include "common/sim/exec/instructions/warp_collective.h"

#include "common/base/memory.h"
#include "common/sim/exec/decode/operand_decoder.h"
#include "common/sim/exec/state/undefined_value.h"
#include "common/sim/exec/state/warp_state.h"

typedef enum {
    SHUFFLE_UP,
    SHUFFLE_DOWN,
    SHUFFLE_XOR,
    SHUFFLE_INDEX,
    VOTE_ALL,
    VOTE_ANY,
    VOTE_SAME,
    VOTE_BALLOT,
    MATCH_ANY,
    MATCH_ALL,
    SYNC_WARP,
} ExchangeKind;

// Which of the op's sources is which.
enum { VALUE, PARTNER, BOUNDS, MEMBERS };

static const Op *step_arrive(Run *run, const Op *op, LaneMask mask) {
    if (mask == 0)
        return op + 1;
    Meeting *meeting = &run->warp->meeting;
    const Row *members = run_rows(run, op->sources[MEMBERS]);
    FOR_EACH_LANE(lane, mask) {
        meeting->members[lane] = members->lane[lane];
        meeting->kinds[lane] = op->variant;
        meeting->values[lane] = run_read(run, op->sources[VALUE], lane);
        if ((members->lane[lane] >> lane & 1) == 0) {
            run_warn(run,
                     (Fault){.kind = FAULT_NOT_IN_MASK, .thread = run_thread(run, 1u << lane)});
            meeting->members[lane] = 1u << lane;
        }
    }
    meeting->lanes |= mask;
    warp_hold(run, op, mask)->state = PATH_AT_EXCHANGE;
    return NULL;
}

// `bounds` packs the last lane of a segment, and above it the bits that all its lanes share.
// Returns -1 if the partner lies outside the segment.
static int partner_of(ExchangeKind kind, int lane, int given, uint32_t bounds) {
    int shared_bits = bounds >> 8 & 31, first = lane & shared_bits;
    int limit = first | (bounds & 31 & ~shared_bits);
    if (kind == SHUFFLE_UP)
        return lane - given >= limit ? lane - given : -1;
    int partner = kind == SHUFFLE_DOWN  ? lane + given
                  : kind == SHUFFLE_XOR ? lane ^ given
                                        : first | (given & ~shared_bits);
    return partner <= limit ? partner : -1;
}

// What a lane outside the group gives is undefined. Here it is always zero.
static void shuffle(Run *run, const Op *op, LaneMask lanes, LaneMask group) {
    const uint64_t *values = run->warp->meeting.values;
    const Row *given = run_rows(run, op->sources[PARTNER]);
    const Row *bounds = run_rows(run, op->sources[BOUNDS]);
    Junk brought = run->warp->meeting.junk;
    Junk made = {.shuffle = (brought.lanes & group) != 0 ? brought.shuffle : run->event.location};
    // NVIDIA's own reduction sample counts on 0 from lanes outside the mask or the block.
    LaneMask expected = run->warp->meeting.members[first_lane(group)] & run->warp->threads;
    LaneMask undefined = (expected & ~group) | brought.lanes;
    FOR_EACH_LANE(lane, lanes) {
        int partner = partner_of(op->variant, lane, given->lane[lane] & 31, bounds->lane[lane]);
        int from = partner < 0 ? (int)lane : partner;
        run_write(run, op->results[0], lane, group >> from & 1 ? values[from] : 0);
        if (op->results[1].bits != 0)
            run_write(run, op->results[1], lane, partner >= 0);
        made.lanes |= (undefined >> from & 1) << lane;
    }
    junk_add(run, op->results[0], made);
}

static LaneMask lanes_holding(const Meeting *meeting, LaneMask group, uint64_t value) {
    LaneMask found = 0;
    FOR_EACH_LANE(lane, group)
        found |= (LaneMask)(meeting->values[lane] == value) << lane;
    return found;
}

static void vote(const Run *run, const Op *op, LaneMask lanes, LaneMask group) {
    LaneMask ayes = lanes_holding(&run->warp->meeting, group, 1);
    uint32_t answer = op->variant == VOTE_ALL    ? ayes == group
                      : op->variant == VOTE_ANY  ? ayes != 0
                      : op->variant == VOTE_SAME ? ayes == 0 || ayes == group
                                                 : ayes;
    FOR_EACH_LANE(lane, lanes)
        run_write(run, op->results[0], lane, answer);
}

static void match(const Run *run, const Op *op, LaneMask lanes, LaneMask group) {
    const Meeting *meeting = &run->warp->meeting;
    FOR_EACH_LANE(lane, lanes) {
        LaneMask same = lanes_holding(meeting, group, meeting->values[lane]);
        run_write(run, op->results[0], lane, op->variant == MATCH_ANY || same == group ? same : 0);
        if (op->results[1].bits != 0)
            run_write(run, op->results[1], lane, same == group);
    }
}

static void release(Run *run, Warp *warp, LaneMask group) {
    bool is_announced = false;
    for (int i = warp->path_count - 1; i >= 0; i--) {
        LaneMask lanes = warp->paths[i].lanes & group;
        if (lanes == 0)
            continue;
        Path *path = warp_split(warp, &warp->paths[i], lanes);
        const Op *op = path->op;
        run_select(run, warp, path);
        if (!is_announced)
            run_announce(run, op->variant == SYNC_WARP ? EVENT_SYNCWARP : EVENT_EXCHANGE, group);
        is_announced = true;
        if (op->variant <= SHUFFLE_INDEX)
            shuffle(run, op, lanes, group);
        else if (op->variant <= VOTE_BALLOT)
            vote(run, op, lanes, group);
        else if (op->variant <= MATCH_ALL)
            match(run, op, lanes, group);
        path->op++;
        path->state = PATH_READY;
    }
    warp->meeting.lanes &= ~group;
    warp->meeting.junk.lanes &= ~group;
}

void exchange_complete(Run *run) {
    Warp *warp = run->warp;
    const Meeting *meeting = &warp->meeting;
    for (LaneMask left = meeting->lanes, group; left != 0; left &= ~group) {
        LaneMask members = meeting->members[first_lane(left)];
        int kind = meeting->kinds[first_lane(left)];
        group = 0;
        FOR_ALL_LANES(i)
            group |= LANE_BITS.lane[i] &
                     -(uint32_t)((meeting->members[i] == members) & (meeting->kinds[i] == kind));
        group &= left;
        if ((members & warp->live & ~group) == 0)
            release(run, warp, group);
    }
}

static const Op *step_active_mask(Run *run, const Op *op, LaneMask mask) {
    FOR_EACH_LANE(lane, mask)
        run_write(run, op->results[0], lane, mask);
    return op + 1;
}

static void decode_exchange(Decoder *decoder, ExchangeKind kind) {
    Op *op = decoder->op;
    int count = kind == SYNC_WARP ? 1 : kind <= SHUFFLE_INDEX ? 5 : 3;
    decoder_expect_operands(decoder, count);
    op->step = step_arrive;
    op->variant = kind;
    op->instruction.unit = kind == SYNC_WARP ? UNIT_BARRIER : UNIT_SHUFFLE;
    op->sources[MEMBERS] = decoder_source(decoder, decoder_operand(decoder, count - 1), TYPE_U32);
    if (kind == SYNC_WARP)
        return;
    PtxType type = decoder_take_type(decoder);
    bool is_vote = kind >= VOTE_ALL && kind <= VOTE_BALLOT;
    decoder_result_pair(decoder, decoder_operand(decoder, 0), is_vote ? type : TYPE_U32);
    op->sources[VALUE] =
        decoder_source(decoder, decoder_operand(decoder, 1), is_vote ? TYPE_PRED : type);
    for (int i = PARTNER; i <= BOUNDS && kind <= SHUFFLE_INDEX; i++)
        op->sources[i] = decoder_source(decoder, decoder_operand(decoder, i + 1), TYPE_U32);
}

bool exchange_decode(Decoder *decoder) {
    static const char *const names[] = {
        [SHUFFLE_UP] = "shfl.sync.up",    [SHUFFLE_DOWN] = "shfl.sync.down",
        [SHUFFLE_XOR] = "shfl.sync.bfly", [SHUFFLE_INDEX] = "shfl.sync.idx",
        [VOTE_ALL] = "vote.sync.all",     [VOTE_ANY] = "vote.sync.any",
        [VOTE_SAME] = "vote.sync.uni",    [VOTE_BALLOT] = "vote.sync.ballot",
        [MATCH_ANY] = "match.any.sync",   [MATCH_ALL] = "match.all.sync",
        [SYNC_WARP] = "bar.warp.sync",
    };
    if (decoder_take_name(decoder, "activemask.b32")) {
        decoder->op->step = step_active_mask;
        decoder->op->instruction.unit = UNIT_INTEGER;
        decoder->op->results[0] = decoder_result(decoder, decoder_operand(decoder, 0), TYPE_U32);
        return true;
    }
    for (size_t kind = 0; kind < COUNT_OF(names); kind++) {
        if (decoder_take_name(decoder, names[kind])) {
            decode_exchange(decoder, kind);
            return true;
        }
    }
    return false;
}

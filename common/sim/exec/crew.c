#include "common/sim/exec/crew.h"

#include <pthread.h>
#include <signal.h>

#include "common/sim/exec/block.h"
#include "common/sim/exec/rehearsal.h"

// In warp instructions, which take about a twentieth of a microsecond each.
enum {
    LEAST_WORK = 100000,       // For starting threads.
    BATCH_WORK = 8000,         // Enough to outweigh the waking of a thread for its turn.
    MOST_FAMILY_WORK = 400000, // Much more would not fit on a tape.
};

// Observers hear one batch at a time, so more threads than this would only queue for them.
enum { MOST_THREADS = 4, STAGES = 1 + LAUNCH_MAX_OBSERVERS };

typedef struct {
    Run *run;
    uint64_t batch_blocks;
    pthread_mutex_t lock; // For all that follows.
    pthread_cond_t changed;
    uint64_t taken;        // Blocks below this have been given out.
    uint64_t turn[STAGES]; // Blocks below this have been through the stage.
    uint64_t end;          // The grid's end, or the start of the first batch that failed.
} Crew;

typedef struct {
    uint64_t first, end;
} Batch;

typedef struct {
    Crew *crew;
    Rehearsal *rehearsal;
    pthread_t thread;
} Member;

static bool take_batch(Crew *crew, Batch *batch) {
    pthread_mutex_lock(&crew->lock);
    uint64_t end = crew->taken + crew->batch_blocks;
    *batch = (Batch){crew->taken, end < crew->end ? end : crew->end};
    crew->taken = end;
    pthread_mutex_unlock(&crew->lock);
    return batch->first < batch->end;
}

// False if the turn will never come, because an earlier batch has failed.
static bool await_turn(Crew *crew, int stage, Batch batch) {
    pthread_mutex_lock(&crew->lock);
    while (crew->turn[stage] != batch.first && batch.first < crew->end)
        pthread_cond_wait(&crew->changed, &crew->lock);
    bool has_come = batch.first < crew->end;
    pthread_mutex_unlock(&crew->lock);
    return has_come;
}

static void announce(Crew *crew, uint64_t *mark, uint64_t value) {
    pthread_mutex_lock(&crew->lock);
    *mark = value;
    pthread_mutex_unlock(&crew->lock);
    pthread_cond_broadcast(&crew->changed);
}

static void work(Crew *crew, Rehearsal *rehearsal) {
    const Launch *launch = crew->run->launch;
    for (Batch batch; take_batch(crew, &batch);) {
        bool has_run = rehearsal_run(rehearsal, batch.first, batch.end);
        if (!await_turn(crew, 0, batch))
            return;
        if (!has_run || !rehearsal_commit(rehearsal, crew->run)) {
            announce(crew, &crew->end, batch.first);
            return;
        }
        announce(crew, &crew->turn[0], batch.end);
        for (int i = 0; i < launch->observer_count; i++) {
            await_turn(crew, 1 + i, batch);
            tape_play(&rehearsal->tape, launch, &launch->observers[i]);
            announce(crew, &crew->turn[1 + i], batch.end);
        }
    }
}

static void *start_member(void *context) {
    const Member *member = context;
    const Launch *launch = member->crew->run->launch;
    if (launch->greet_thread != NULL)
        launch->greet_thread();
    work(member->crew, member->rehearsal);
    return NULL;
}

// Returns how many members there are, counting the caller, since a thread may be refused. The
// program's signals are none of their business.
static int start_threads(Member *members, int wanted) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int count = 1;
    while (count < wanted &&
           pthread_create(&members[count].thread, NULL, start_member, &members[count]) == 0)
        count++;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return count;
}

static double block_work(const Run *run, uint64_t done) {
    return (double)run->result.warp_instructions / (double)done;
}

bool crew_is_worthwhile(const Run *run, uint64_t done, uint64_t total) {
    return run->launch->cores > 1 && done > 0 && total - done > BLOCK_FAMILY &&
           block_work(run, done) * (double)(total - done) >= LEAST_WORK &&
           block_work(run, done) * BLOCK_FAMILY <= MOST_FAMILY_WORK;
}

uint64_t crew_run(Run *run, uint64_t done, uint64_t total) {
    uint64_t families = 1 + (uint64_t)(BATCH_WORK / (block_work(run, done) * BLOCK_FAMILY));
    Crew crew = {.run = run,
                 .batch_blocks = families * BLOCK_FAMILY,
                 .lock = PTHREAD_MUTEX_INITIALIZER,
                 .changed = PTHREAD_COND_INITIALIZER,
                 .taken = done,
                 .end = total};
    for (int stage = 0; stage < STAGES; stage++)
        crew.turn[stage] = done;
    Member members[MOST_THREADS] = {0};
    int wanted = run->launch->cores < MOST_THREADS ? run->launch->cores : MOST_THREADS;
    for (int i = 0; i < wanted; i++)
        members[i] = (Member){.crew = &crew, .rehearsal = rehearsal_new(run)};
    int count = start_threads(members, wanted);
    work(&crew, members[0].rehearsal);
    for (int i = 1; i < count; i++)
        pthread_join(members[i].thread, NULL);
    for (int i = 0; i < wanted; i++)
        rehearsal_free(members[i].rehearsal);
    run->result.rehearsed_blocks += crew.end - done;
    return crew.end;
}

#include "common/sim/client/host/host_function.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

#include "common/base/memory.h"

enum { LONGEST_WAIT_SECONDS = 5 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_has_ended = PTHREAD_COND_INITIALIZER;
static atomic_int running_count;
static atomic_bool has_given_up;
static _Thread_local bool is_in_host_function;

static void *run(void *argument) {
    HostFunction *call = argument;
    is_in_host_function = true;
    if (call->function != NULL)
        call->function(call->data);
    else if (call->callback != NULL)
        call->callback(call->stream, call->status, call->data);
    is_in_host_function = false;
    free(call);
    pthread_mutex_lock(&lock);
    running_count--;
    pthread_cond_broadcast(&one_has_ended);
    pthread_mutex_unlock(&lock);
    return NULL;
}

void host_function_start(HostFunction function) {
    HostFunction *call = memory_new(1, sizeof *call);
    *call = function;
    running_count++;
    pthread_t thread;
    if (pthread_create(&thread, NULL, run, call) == 0)
        pthread_detach(thread);
    else
        run(call);
}

bool host_function_wait_for_all(void) {
    if (running_count == 0 || has_given_up || is_in_host_function)
        return true;
    struct timespec deadline;
    timespec_get(&deadline, TIME_UTC);
    deadline.tv_sec += LONGEST_WAIT_SECONDS;
    pthread_mutex_lock(&lock);
    while (running_count > 0 && pthread_cond_timedwait(&one_has_ended, &lock, &deadline) == 0)
        continue;
    has_given_up = running_count > 0;
    pthread_mutex_unlock(&lock);
    return !has_given_up;
}

#include "server/physics/support/workers.h"

#include "common/memory.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum {
    CACHE_LINE = 64,
    SPINS_PER_YIELD = 256,
    SPINS_BEFORE_SLEEP = 40000, /* about a millisecond: longer than a step's serial parts */
};

/* Each thread starts on its own share of the pieces, whose data its cache may still hold. */
typedef struct worker {
    _Atomic uint64_t share; /* the next piece in the high half, and the end in the low half */
    cairn_workers *team;
    pthread_t thread;
    char apart[2 * CACHE_LINE];
} worker;

struct cairn_workers {
    /* The loop. A thread reads it only while it holds an unfinished piece. */
    cairn_task *task;
    void *context;
    uint32_t count;
    uint32_t grain;

    uint32_t threads;
    atomic_uint loops;
    atomic_uint unfinished;
    atomic_uint sleepers;
    atomic_bool resting;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t roused;
    worker members[];
};

static void spin(uint32_t turn)
{
    if (turn % SPINS_PER_YIELD == SPINS_PER_YIELD - 1) {
        sched_yield();
    }
#if defined(__x86_64__) || defined(__i386__)
    __builtin_ia32_pause();
#endif
}

/* The owner takes pieces from the front and others from the back, so each keeps to one region. */
static bool claim(worker *owner, bool from_front, uint32_t *piece)
{
    uint64_t share = atomic_load(&owner->share);
    while ((uint32_t)(share >> 32) < (uint32_t)share) {
        const uint64_t rest = from_front ? share + (UINT64_C(1) << 32) : share - 1;
        if (atomic_compare_exchange_weak(&owner->share, &share, rest)) {
            *piece = from_front ? (uint32_t)(share >> 32) : (uint32_t)share - 1;
            return true;
        }
    }
    return false;
}

static void work(cairn_workers *team, uint32_t self)
{
    uint32_t finished = 0;
    for (uint32_t i = 0; i < team->threads; i++) {
        worker *owner = &team->members[(self + i) % team->threads];
        for (uint32_t piece = 0; claim(owner, i == 0, &piece); finished++) {
            const uint32_t begin = piece * team->grain;
            const uint32_t left = team->count - begin;
            team->task(team->context, begin, begin + (left < team->grain ? left : team->grain),
                       self);
        }
    }
    if (finished > 0) {
        atomic_fetch_sub(&team->unfinished, finished);
    }
}

static void await_loop(cairn_workers *team, uint32_t last)
{
    for (uint32_t turn = 0; turn < SPINS_BEFORE_SLEEP && !team->resting; turn++) {
        if (team->loops != last) {
            return;
        }
        spin(turn);
    }
    pthread_mutex_lock(&team->lock);
    team->sleepers++;
    while (team->loops == last && !team->stopping) {
        pthread_cond_wait(&team->roused, &team->lock);
    }
    team->sleepers--;
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument)
{
    worker *self = argument;
    cairn_workers *team = self->team;
    while (!team->stopping) {
        const uint32_t last = team->loops;
        work(team, (uint32_t)(self - team->members));
        await_loop(team, last);
    }
    return NULL;
}

static void rouse(cairn_workers *team)
{
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->roused);
    pthread_mutex_unlock(&team->lock);
}

static void disband(cairn_workers *team, uint32_t started)
{
    team->stopping = true;
    team->resting = true;
    rouse(team);
    for (uint32_t i = 1; i < started; i++) {
        pthread_join(team->members[i].thread, NULL);
    }
    pthread_cond_destroy(&team->roused);
    pthread_mutex_destroy(&team->lock);
    free(team);
}

/* Signals are the program's business, so the thread takes none. */
static int start(worker *member)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&member->thread, NULL, serve, member);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

cairn_workers *cairn_workers_create(uint32_t threads, cairn_error *error)
{
    cairn_workers *team = cairn_allocate(1, sizeof *team + threads * sizeof(worker));
    team->threads = threads;
    team->resting = true;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->roused, NULL);
    for (uint32_t i = 1; i < threads; i++) {
        team->members[i].team = team;
        const int failure = start(&team->members[i]);
        if (failure != 0) {
            cairn_error_set(error, CAIRN_ERROR_LIMIT, "threads: cannot start %u: %s", threads,
                            strerror(failure));
            disband(team, i);
            return NULL;
        }
    }
    return team;
}

void cairn_workers_destroy(cairn_workers *workers)
{
    disband(workers, workers->threads);
}

static void share_out(cairn_workers *team, uint32_t pieces)
{
    atomic_store_explicit(&team->unfinished, pieces, memory_order_relaxed);
    atomic_store_explicit(&team->resting, false, memory_order_relaxed);
    for (uint32_t i = 0; i < team->threads; i++) {
        const uint64_t first = (uint64_t)pieces * i / team->threads;
        const uint64_t end = (uint64_t)pieces * (i + 1) / team->threads;
        atomic_store_explicit(&team->members[i].share, first << 32 | end, memory_order_release);
    }
    team->loops++;
    if (team->sleepers > 0) {
        rouse(team);
    }
}

void cairn_workers_run(cairn_workers *workers, cairn_task *task, void *context, uint32_t count,
                       uint32_t grain)
{
    if (!workers || workers->threads == 1 || count <= grain) {
        task(context, 0, count, 0);
        return;
    }
    workers->task = task;
    workers->context = context;
    workers->count = count;
    workers->grain = grain;
    share_out(workers, (count + grain - 1) / grain);
    work(workers, 0);
    for (uint32_t turn = 0; workers->unfinished > 0; turn++) {
        spin(turn);
    }
}

void cairn_workers_rest(cairn_workers *workers)
{
    workers->resting = true;
}

#include "server/physics/support/workers.h"

#include "common/os/memory.h"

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

typedef struct loop {
    cairn_task *task;
    void *context;
    uint32_t first, end;
    uint32_t grain;
} loop;

/* Each thread starts on its own share of the pieces, whose data its cache may still hold. All that
 * it needs for that is on one cache line, since each line takes long to come from another core. */
typedef struct worker {
    _Alignas(CACHE_LINE) _Atomic uint64_t
        fraction; /* the next piece in the high half, and the end in the low */
    loop loop;    /* read only while holding an unfinished piece of the share */
    cairn_workers *team;
    pthread_t thread;
    char cache_line_padding[CACHE_LINE]; /* lines are fetched in pairs */
} worker;

struct cairn_workers {
    uint32_t threads;
    atomic_uint sleepers;
    atomic_bool resting;
    atomic_bool stopping;
    pthread_mutex_t lock;
    pthread_cond_t entry;
    _Alignas(CACHE_LINE) atomic_uint unfinished; /* pieces */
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

static bool has_pieces(uint64_t fraction)
{
    return (uint32_t)(fraction >> 32) < (uint32_t)fraction;
}

/* The owner takes pieces from the front and others from the back, so each keeps to one region. */
static bool claim(worker *owner, bool from_front, uint32_t *piece)
{
    uint64_t fraction = atomic_load(&owner->fraction);
    while (has_pieces(fraction)) {
        const uint64_t rest = from_front ? fraction + (UINT64_C(1) << 32) : fraction - 1;
        if (atomic_compare_exchange_weak(&owner->fraction, &fraction, rest)) {
            *piece = from_front ? (uint32_t)(fraction >> 32) : (uint32_t)fraction - 1;
            return true;
        }
    }
    return false;
}

static void work(cairn_workers *team, uint32_t self)
{
    for (uint32_t i = 0; i < team->threads; i++) {
        worker *owner = &team->members[(self + i) % team->threads];
        uint32_t finished = 0;
        for (uint32_t piece = 0; claim(owner, i == 0, &piece); finished++) {
            const loop *job = &owner->loop;
            const uint32_t begin = job->first + piece * job->grain;
            job->task(job->context, begin,
                      job->end - begin < job->grain ? job->end : begin + job->grain, self);
        }
        if (finished > 0 && atomic_fetch_sub(&team->unfinished, finished) == finished) {
            return;
        }
    }
}

static void await_pieces(worker *self)
{
    cairn_workers *team = self->team;
    for (uint32_t turn = 0; turn < SPINS_BEFORE_SLEEP && !team->resting; turn++) {
        if (has_pieces(self->fraction)) {
            return;
        }
        spin(turn);
    }
    pthread_mutex_lock(&team->lock);
    team->sleepers++;
    if (!has_pieces(self->fraction) && !team->stopping) {
        pthread_cond_wait(&team->entry, &team->lock);
    }
    team->sleepers--;
    pthread_mutex_unlock(&team->lock);
}

static void *serve(void *argument)
{
    worker *self = argument;
    while (!self->team->stopping) {
        work(self->team, (uint32_t)(self - self->team->members));
        await_pieces(self);
    }
    return NULL;
}

static void rouse(cairn_workers *team)
{
    pthread_mutex_lock(&team->lock);
    pthread_cond_broadcast(&team->entry);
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
    pthread_cond_destroy(&team->entry);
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
    const size_t size = sizeof(cairn_workers) + threads * sizeof(worker);
    cairn_workers *team = aligned_alloc(CACHE_LINE, size);
    if (!team) {
        cairn_out_of_memory();
    }
    memset(team, 0, size);
    team->threads = threads;
    team->resting = true;
    pthread_mutex_init(&team->lock, NULL);
    pthread_cond_init(&team->entry, NULL);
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

static void share_out(cairn_workers *team, loop job)
{
    const uint32_t pieces = (job.end - job.first + job.grain - 1) / job.grain;
    atomic_store_explicit(&team->unfinished, pieces, memory_order_relaxed);
    if (team->resting) {
        team->resting = false;
    }
    for (uint32_t i = 0; i < team->threads; i++) {
        const uint64_t first = (uint64_t)pieces * i / team->threads;
        const uint64_t end = (uint64_t)pieces * (i + 1) / team->threads;
        team->members[i].loop = job;
        team->members[i].fraction = first << 32 | end;
    }
    if (team->sleepers > 0) {
        rouse(team);
    }
}

void cairn_workers_run_from(cairn_workers *workers, cairn_task *task, void *context, uint32_t first,
                            uint32_t count, uint32_t grain)
{
    if (!workers || workers->threads == 1 || count <= grain) {
        task(context, first, first + count, 0);
        return;
    }
    share_out(workers, (loop){task, context, first, first + count, grain});
    work(workers, 0);
    for (uint32_t turn = 0; workers->unfinished > 0; turn++) {
        spin(turn);
    }
}

void cairn_workers_rest(cairn_workers *workers)
{
    workers->resting = true;
}

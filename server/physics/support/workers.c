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

/* Work stealing: each thread starts on its own range of the pieces, whose data its cache may still
 * hold. All that it needs is on one cache line, since a line is slow to come from another core. */
typedef struct worker {
    _Alignas(CACHE_LINE) _Atomic uint64_t
        range; /* the next piece in the high half, and the end in the low */
    loop loop; /* read only while holding an unfinished piece of the range */
    cairn_workers *pool;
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

static bool has_pieces(uint64_t range)
{
    return (uint32_t)(range >> 32) < (uint32_t)range;
}

/* The owner takes pieces from the front and others from the back, so each keeps to one region. */
static bool claim(worker *owner, bool from_front, uint32_t *piece)
{
    uint64_t range = atomic_load(&owner->range);
    while (has_pieces(range)) {
        const uint64_t rest = from_front ? range + (UINT64_C(1) << 32) : range - 1;
        if (atomic_compare_exchange_weak(&owner->range, &range, rest)) {
            *piece = from_front ? (uint32_t)(range >> 32) : (uint32_t)range - 1;
            return true;
        }
    }
    return false;
}

static void work(cairn_workers *pool, uint32_t self)
{
    for (uint32_t i = 0; i < pool->threads; i++) {
        worker *owner = &pool->members[(self + i) % pool->threads];
        uint32_t finished = 0;
        for (uint32_t piece = 0; claim(owner, i == 0, &piece); finished++) {
            const loop *job = &owner->loop;
            const uint32_t begin = job->first + piece * job->grain;
            job->task(job->context, begin,
                      job->end - begin < job->grain ? job->end : begin + job->grain, self);
        }
        if (finished > 0 && atomic_fetch_sub(&pool->unfinished, finished) == finished) {
            return;
        }
    }
}

static void await_pieces(worker *self)
{
    cairn_workers *pool = self->pool;
    for (uint32_t turn = 0; turn < SPINS_BEFORE_SLEEP && !pool->resting; turn++) {
        if (has_pieces(self->range)) {
            return;
        }
        spin(turn);
    }
    pthread_mutex_lock(&pool->lock);
    pool->sleepers++;
    if (!has_pieces(self->range) && !pool->stopping) {
        pthread_cond_wait(&pool->entry, &pool->lock);
    }
    pool->sleepers--;
    pthread_mutex_unlock(&pool->lock);
}

static void *worker_main(void *argument)
{
    worker *self = argument;
    while (!self->pool->stopping) {
        work(self->pool, (uint32_t)(self - self->pool->members));
        await_pieces(self);
    }
    return NULL;
}

static void wake_threads(cairn_workers *pool)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(&pool->entry);
    pthread_mutex_unlock(&pool->lock);
}

static void stop_threads(cairn_workers *pool, uint32_t started)
{
    pool->stopping = true;
    pool->resting = true;
    wake_threads(pool);
    for (uint32_t i = 1; i < started; i++) {
        pthread_join(pool->members[i].thread, NULL);
    }
    pthread_cond_destroy(&pool->entry);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

/* The thread blocks all signals, which are for the program to handle. */
static int start(worker *member)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&member->thread, NULL, worker_main, member);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

cairn_workers *cairn_workers_create(uint32_t threads, cairn_error *error)
{
    const size_t size = sizeof(cairn_workers) + threads * sizeof(worker);
    cairn_workers *pool = aligned_alloc(CACHE_LINE, size);
    if (!pool) {
        cairn_out_of_memory();
    }
    memset(pool, 0, size);
    pool->threads = threads;
    pool->resting = true;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->entry, NULL);
    for (uint32_t i = 1; i < threads; i++) {
        pool->members[i].pool = pool;
        const int failure = start(&pool->members[i]);
        if (failure != 0) {
            cairn_error_set(error, CAIRN_ERROR_LIMIT, "threads: cannot start %u: %s", threads,
                            strerror(failure));
            stop_threads(pool, i);
            return NULL;
        }
    }
    return pool;
}

void cairn_workers_destroy(cairn_workers *workers)
{
    stop_threads(workers, workers->threads);
}

static void distribute(cairn_workers *pool, loop job)
{
    const uint32_t pieces = (job.end - job.first + job.grain - 1) / job.grain;
    atomic_store_explicit(&pool->unfinished, pieces, memory_order_relaxed);
    if (pool->resting) {
        pool->resting = false;
    }
    for (uint32_t i = 0; i < pool->threads; i++) {
        const uint64_t first = (uint64_t)pieces * i / pool->threads;
        const uint64_t end = (uint64_t)pieces * (i + 1) / pool->threads;
        pool->members[i].loop = job;
        pool->members[i].range = first << 32 | end;
    }
    if (pool->sleepers > 0) {
        wake_threads(pool);
    }
}

void cairn_workers_run_from(cairn_workers *workers, cairn_task *task, void *context, uint32_t first,
                            uint32_t count, uint32_t grain)
{
    if (!workers || workers->threads == 1 || count <= grain) {
        task(context, first, first + count, 0);
        return;
    }
    distribute(workers, (loop){task, context, first, first + count, grain});
    work(workers, 0);
    for (uint32_t turn = 0; workers->unfinished > 0; turn++) {
        spin(turn);
    }
}

void cairn_workers_rest(cairn_workers *workers)
{
    workers->resting = true;
}

#include "server/world/journal/syncer.h"

#include "common/os/clock.h"
#include "common/os/memory.h"
#include "server/world/journal/segment.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    THREADS = 4 /* a file system commits the syncs that wait together as one */
};

/* Seconds for which writes gather. The rest of the deadline is the disk's. */
static const double DELAY = CAIRN_SYNC_DEADLINE / 2;

struct cairn_syncer {
    cairn_log *log;
    pthread_t threads[THREADS];
    uint32_t thread_count;

    pthread_mutex_t lock; /* of the members below */
    pthread_cond_t has_work;
    cairn_journal_segment *first, *last; /* in order of their requests */
    bool is_stopping;
    uint64_t late;
    cairn_log_limiter late_lines;
};

/* NULL once there is no more to do. */
static cairn_journal_segment *take(cairn_syncer *syncer)
{
    pthread_mutex_lock(&syncer->lock);
    while (!syncer->first && !syncer->is_stopping) {
        pthread_cond_wait(&syncer->has_work, &syncer->lock);
    }
    cairn_journal_segment *segment = syncer->first;
    syncer->first = segment ? segment->next_to_sync : NULL;
    pthread_mutex_unlock(&syncer->lock);
    return segment;
}

static void count_late(cairn_syncer *syncer, double seconds)
{
    pthread_mutex_lock(&syncer->lock);
    syncer->late++;
    cairn_log_limited(syncer->log, &syncer->late_lines, cairn_monotonic_seconds(), CAIRN_LOG_WARN,
                      "a journal took %.2f s to reach the disk, so a power cut could lose as much "
                      "(see --sync-journal)",
                      seconds);
    pthread_mutex_unlock(&syncer->lock);
}

static void *run(void *context)
{
    cairn_syncer *syncer = context;
    pthread_setname_np(pthread_self(), "cairn-sync");
    for (cairn_journal_segment *segment; (segment = take(syncer));) {
        const double requested_at = segment->requested_at;
        const double wait = requested_at + DELAY - cairn_monotonic_seconds();
        if (wait > 0) {
            cairn_sleep_seconds(wait);
        }
        segment->awaits_sync = false;
        cairn_segment_sync(segment);
        const double seconds = cairn_monotonic_seconds() - requested_at;
        if (seconds > CAIRN_SYNC_DEADLINE) {
            count_late(syncer, seconds);
        }
        cairn_segment_release(segment);
    }
    return NULL;
}

cairn_syncer *cairn_syncer_create(cairn_log *log, cairn_error *error)
{
    cairn_syncer *syncer = cairn_allocate(1, sizeof *syncer);
    syncer->log = log;
    pthread_mutex_init(&syncer->lock, NULL);
    pthread_cond_init(&syncer->has_work, NULL);
    for (; syncer->thread_count < THREADS; syncer->thread_count++) {
        const int cause = pthread_create(&syncer->threads[syncer->thread_count], NULL, run, syncer);
        if (cause != 0) {
            cairn_error_set(error, CAIRN_ERROR_IO, "cannot start a thread: %s", strerror(cause));
            cairn_syncer_destroy(syncer);
            return NULL;
        }
    }
    return syncer;
}

void cairn_syncer_destroy(cairn_syncer *syncer)
{
    if (!syncer) {
        return;
    }
    pthread_mutex_lock(&syncer->lock);
    syncer->is_stopping = true;
    pthread_cond_broadcast(&syncer->has_work);
    pthread_mutex_unlock(&syncer->lock);
    for (uint32_t i = 0; i < syncer->thread_count; i++) {
        pthread_join(syncer->threads[i], NULL);
    }
    pthread_cond_destroy(&syncer->has_work);
    pthread_mutex_destroy(&syncer->lock);
    free(syncer);
}

void cairn_syncer_request(cairn_syncer *syncer, cairn_journal_segment *segment)
{
    if (atomic_exchange(&segment->awaits_sync, true)) {
        return;
    }
    segment->references++;
    pthread_mutex_lock(&syncer->lock);
    segment->requested_at = cairn_monotonic_seconds();
    segment->next_to_sync = NULL;
    *(syncer->first ? &syncer->last->next_to_sync : &syncer->first) = segment;
    syncer->last = segment;
    pthread_cond_signal(&syncer->has_work);
    pthread_mutex_unlock(&syncer->lock);
}

uint64_t cairn_syncer_late_count(cairn_syncer *syncer)
{
    pthread_mutex_lock(&syncer->lock);
    const uint64_t late = syncer->late;
    pthread_mutex_unlock(&syncer->lock);
    return late;
}

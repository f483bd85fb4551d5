#include "server/host/scheduler.h"

#include "common/containers/array.h"
#include "common/os/clock.h"

#include <math.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

/* Seconds. A medium turn is a quarter of a 60 Hz tick. A world that keeps up with that rate never
 * has a long one, even while it catches up. */
static const double LEAST_SECONDS[CAIRN_JOB_LENGTH_COUNT] = {0, 0.004, 0.035};

/* Seconds for which a turn's length is expected again: over the longest tick, so that the turns for
 * commands between two steps do not hide the steps. */
static const double LENGTH_MEMORY = 1.1;

/* Seconds between readings of a thread's CPU clock, which each take a system call. */
static const double CPU_CLOCK_INTERVAL = 0.001;

/* A binary min-heap, by key. */
typedef struct cairn_job_heap {
    CAIRN_ARRAY(cairn_job *) jobs;
} cairn_job_heap;

typedef struct pool_thread {
    cairn_scheduler *scheduler;
    pthread_t id;
    pthread_cond_t signal;
    double wakes_at; /* while it is idle */
    bool is_busy;
    cairn_job_length length; /* of its turn, as expected */
    double began;
    double cpu_seconds, cpu_read_at;
} pool_thread;

struct cairn_scheduler {
    const char *name;
    uint32_t thread_count, started;
    pthread_mutex_t lock; /* guards the rest, and every job's members */
    bool is_stopping, is_ending;
    uint32_t stopped;             /* threads that will give no more turns */
    pthread_cond_t stop_progress; /* of the last two members */
    cairn_job_heap waiting, ready[CAIRN_JOB_LENGTH_COUNT];
    double virtual_time;
    CAIRN_ARRAY(pool_thread *) idle; /* a stack, so that a light load stays in one cache */
    pool_thread threads[];
};

/* ---- Heaps ---- */

static void put(cairn_job_heap *heap, uint32_t place, cairn_job *job)
{
    heap->jobs.items[place] = job;
    job->place = place;
}

/* Puts the job in the hole at `place`, or as far up or down from it as its key needs. */
static void sift(cairn_job_heap *heap, uint32_t place, cairn_job *job)
{
    cairn_job **jobs = heap->jobs.items;
    for (; place > 0 && job->key < jobs[(place - 1) / 2]->key; place = (place - 1) / 2) {
        put(heap, place, jobs[(place - 1) / 2]);
    }
    for (uint32_t child = 2 * place + 1; child < heap->jobs.count; child = 2 * place + 1) {
        child += child + 1 < heap->jobs.count && jobs[child + 1]->key < jobs[child]->key;
        if (jobs[child]->key >= job->key) {
            break;
        }
        put(heap, place, jobs[child]);
        place = child;
    }
    put(heap, place, job);
}

static void leave_heap(cairn_job *job)
{
    cairn_job_heap *heap = job->heap;
    if (heap) {
        cairn_job *last = cairn_array_pop(&heap->jobs);
        if (last != job) {
            sift(heap, job->place, last);
        }
        job->heap = NULL;
    }
}

static void move_to_heap(cairn_job_heap *heap, cairn_job *job, double key)
{
    leave_heap(job);
    job->heap = heap;
    job->key = key;
    cairn_array_push(&heap->jobs, job);
    sift(heap, heap->jobs.count - 1, job);
}

static double least_key(const cairn_job_heap *heap)
{
    return heap->jobs.count > 0 ? heap->jobs.items[0]->key : INFINITY;
}

/* ---- Choosing ---- */

static cairn_job_length length_of(double seconds)
{
    return seconds > LEAST_SECONDS[CAIRN_JOB_LONG]     ? CAIRN_JOB_LONG
           : seconds > LEAST_SECONDS[CAIRN_JOB_MEDIUM] ? CAIRN_JOB_MEDIUM
                                                       : CAIRN_JOB_SHORT;
}

/* A job earns no credit while it waits. */
static void make_ready(cairn_scheduler *scheduler, cairn_job *job)
{
    job->virtual_time = fmax(job->virtual_time, scheduler->virtual_time);
    move_to_heap(&scheduler->ready[job->length], job, job->virtual_time);
}

/* A turn that is under way counts as long as it has proved to be, if that is longer. */
static bool has_room_for(const cairn_scheduler *scheduler, cairn_job_length length, double now)
{
    uint32_t held = 0;
    for (uint32_t i = 0; length > CAIRN_JOB_SHORT && i < scheduler->thread_count; i++) {
        const pool_thread *thread = &scheduler->threads[i];
        held += thread->is_busy &&
                (thread->length >= length || length_of(now - thread->began) >= length);
    }
    return held == 0 || held + length < scheduler->thread_count;
}

/* NULL if no job may begin a turn now. */
static cairn_job *next_job(cairn_scheduler *scheduler, double now)
{
    while (least_key(&scheduler->waiting) <= now) {
        make_ready(scheduler, scheduler->waiting.jobs.items[0]);
    }
    cairn_job *best = NULL;
    for (cairn_job_length length = 0; length < CAIRN_JOB_LENGTH_COUNT; length++) {
        const cairn_job_heap *heap = &scheduler->ready[length];
        if (least_key(heap) < (best ? best->key : INFINITY) &&
            has_room_for(scheduler, length, now) &&
            (length < CAIRN_JOB_LONG || has_room_for(scheduler, CAIRN_JOB_MEDIUM, now))) {
            best = heap->jobs.items[0];
        }
    }
    return best;
}

static bool is_watched(const cairn_scheduler *scheduler, double time)
{
    bool watched = isinf(time);
    for (uint32_t i = 0; !watched && i < scheduler->idle.count; i++) {
        watched = scheduler->idle.items[i]->wakes_at <= time;
    }
    return watched;
}

/* Makes sure that some idle thread wakes in time for the next turn. */
static void alert_idle_thread(cairn_scheduler *scheduler, double now)
{
    const double time = next_job(scheduler, now) ? now : least_key(&scheduler->waiting);
    if (scheduler->idle.count > 0 && !is_watched(scheduler, time)) {
        pool_thread *thread = scheduler->idle.items[scheduler->idle.count - 1];
        thread->wakes_at = 0;
        pthread_cond_signal(&thread->signal);
    }
}

/* ---- The threads ---- */

static void sleep_until_needed(pool_thread *self)
{
    cairn_scheduler *scheduler = self->scheduler;
    const double due = least_key(&scheduler->waiting);
    self->wakes_at = is_watched(scheduler, due) ? INFINITY : due;
    cairn_array_push(&scheduler->idle, self);
    if (isinf(self->wakes_at)) {
        pthread_cond_wait(&self->signal, &scheduler->lock);
    } else {
        const double seconds = floor(due);
        const struct timespec until = {(time_t)seconds, (long)((due - seconds) * 1e9)};
        pthread_cond_timedwait(&self->signal, &scheduler->lock, &until);
    }
    uint32_t kept = 0;
    for (uint32_t i = 0; i < scheduler->idle.count; i++) {
        if (scheduler->idle.items[i] != self) {
            scheduler->idle.items[kept++] = scheduler->idle.items[i];
        }
    }
    scheduler->idle.count = kept;
}

static void read_cpu_clock(pool_thread *self, double now)
{
    self->cpu_seconds = cairn_thread_cpu_seconds();
    self->cpu_read_at = now;
}

/* CPU time, since a turn that another process held up is not a long one. */
static double cost_of_turn(const pool_thread *self, double now)
{
    const double elapsed = now - self->began;
    return length_of(elapsed) == CAIRN_JOB_SHORT
               ? elapsed
               : fmin(elapsed, cairn_thread_cpu_seconds() - self->cpu_seconds);
}

static void reschedule(cairn_scheduler *scheduler, cairn_job *job, cairn_job_plan plan, double cost,
                       double now)
{
    if (length_of(cost) >= job->measured || now > job->measured_until) {
        job->measured = length_of(cost);
        job->measured_until = now + LENGTH_MEMORY;
    }
    job->length = plan.at_least > job->measured ? plan.at_least : job->measured;
    job->virtual_time += cost;
    job->is_running = false;
    if (job->was_woken) {
        make_ready(scheduler, job);
    } else if (!isinf(plan.due)) {
        move_to_heap(&scheduler->waiting, job, plan.due);
    }
}

static void give_turn(pool_thread *self, cairn_job *job, double now)
{
    cairn_scheduler *scheduler = self->scheduler;
    cairn_job_turn *take_turn = job->take_turn;
    leave_heap(job);
    job->is_running = self->is_busy = true;
    job->was_woken = false;
    self->length = job->length;
    self->began = now;
    scheduler->virtual_time = fmax(scheduler->virtual_time, job->virtual_time);
    alert_idle_thread(scheduler, now);
    pthread_mutex_unlock(&scheduler->lock);

    if (now - self->cpu_read_at > CPU_CLOCK_INTERVAL) {
        read_cpu_clock(self, now);
    }
    const cairn_job_plan plan = take_turn(job);
    const double ended = cairn_monotonic_seconds();
    const double cost = cost_of_turn(self, ended);

    pthread_mutex_lock(&scheduler->lock);
    self->is_busy = false;
    if (!plan.is_finished) {
        reschedule(scheduler, job, plan, cost, ended);
    }
}

static void *run(void *argument)
{
    pool_thread *self = argument;
    cairn_scheduler *scheduler = self->scheduler;
#ifdef __linux__
    pthread_setname_np(pthread_self(), scheduler->name);
#endif
    pthread_mutex_lock(&scheduler->lock);
    while (!scheduler->is_stopping) {
        const double now = cairn_monotonic_seconds();
        cairn_job *job = next_job(scheduler, now);
        if (job) {
            give_turn(self, job, now);
        } else {
            sleep_until_needed(self);
        }
    }
    scheduler->stopped++;
    pthread_cond_broadcast(&scheduler->stop_progress);
    while (!scheduler->is_ending) {
        pthread_cond_wait(&scheduler->stop_progress, &scheduler->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
    return NULL;
}

cairn_scheduler *cairn_scheduler_start(const char *name, uint32_t threads, cairn_error *error)
{
    cairn_scheduler *scheduler =
        cairn_allocate(1, sizeof *scheduler + threads * sizeof(pool_thread));
    scheduler->name = name;
    scheduler->thread_count = threads;
    pthread_mutex_init(&scheduler->lock, NULL);
    pthread_cond_init(&scheduler->stop_progress, NULL);
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    for (uint32_t i = 0; i < threads; i++) {
        scheduler->threads[i].scheduler = scheduler;
        pthread_cond_init(&scheduler->threads[i].signal, &monotonic);
    }
    pthread_condattr_destroy(&monotonic);
    for (; scheduler->started < threads; scheduler->started++) {
        pool_thread *thread = &scheduler->threads[scheduler->started];
        const int status = pthread_create(&thread->id, NULL, run, thread);
        if (status != 0) {
            cairn_error_set(error, CAIRN_ERROR_IO, "cannot start a thread: %s", strerror(status));
            cairn_scheduler_destroy(scheduler);
            return NULL;
        }
    }
    return scheduler;
}

void cairn_scheduler_add(cairn_scheduler *scheduler, cairn_job *job, cairn_job_turn *take_turn,
                         cairn_job_length length)
{
    pthread_mutex_lock(&scheduler->lock);
    *job = (cairn_job){.take_turn = take_turn, .length = length};
    make_ready(scheduler, job);
    alert_idle_thread(scheduler, cairn_monotonic_seconds());
    pthread_mutex_unlock(&scheduler->lock);
}

void cairn_scheduler_wake(cairn_scheduler *scheduler, cairn_job *job)
{
    pthread_mutex_lock(&scheduler->lock);
    if (job->is_running) {
        job->was_woken = true;
    } else if (!job->heap || job->heap == &scheduler->waiting) {
        make_ready(scheduler, job);
        alert_idle_thread(scheduler, cairn_monotonic_seconds());
    }
    pthread_mutex_unlock(&scheduler->lock);
}

void cairn_scheduler_stop(cairn_scheduler *scheduler)
{
    if (!scheduler) {
        return;
    }
    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_stopping = true;
    for (uint32_t i = 0; i < scheduler->thread_count; i++) {
        pthread_cond_signal(&scheduler->threads[i].signal);
    }
    while (scheduler->stopped < scheduler->started) {
        pthread_cond_wait(&scheduler->stop_progress, &scheduler->lock);
    }
    pthread_mutex_unlock(&scheduler->lock);
}

static void end_threads(cairn_scheduler *scheduler)
{
    pthread_mutex_lock(&scheduler->lock);
    scheduler->is_ending = true;
    pthread_cond_broadcast(&scheduler->stop_progress);
    pthread_mutex_unlock(&scheduler->lock);
    for (uint32_t i = 0; i < scheduler->started; i++) {
        pthread_join(scheduler->threads[i].id, NULL);
    }
}

void cairn_scheduler_destroy(cairn_scheduler *scheduler)
{
    if (!scheduler) {
        return;
    }
    cairn_scheduler_stop(scheduler);
    end_threads(scheduler);
    pthread_cond_destroy(&scheduler->stop_progress);
    for (uint32_t i = 0; i < scheduler->thread_count; i++) {
        pthread_cond_destroy(&scheduler->threads[i].signal);
    }
    for (cairn_job_length length = 0; length < CAIRN_JOB_LENGTH_COUNT; length++) {
        cairn_array_free(&scheduler->ready[length].jobs);
    }
    cairn_array_free(&scheduler->waiting.jobs);
    cairn_array_free(&scheduler->idle);
    pthread_mutex_destroy(&scheduler->lock);
    free(scheduler);
}

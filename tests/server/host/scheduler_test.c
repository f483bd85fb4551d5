#include "server/host/scheduler.h"

#include "common/containers/list.h"
#include "tests/support/wait.h"

#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

typedef struct probe {
    cairn_job job;
    _Atomic uint32_t turns;
    _Atomic bool is_held; /* its turn goes on until this is cleared */
    _Atomic bool is_inside;
    _Atomic double began;
    double cpu_seconds; /* that each turn uses */
    double first_due;   /* of its second turn */
    bool is_greedy;     /* it is always due */
} probe;

static cairn_job_plan take_turn(cairn_job *job)
{
    probe *own = CAIRN_CONTAINER_OF(job, probe, job);
    if (atomic_exchange(&own->is_inside, true)) {
        cairn_test_abort("a job has two turns at once");
    }
    own->began = cairn_monotonic_seconds();
    const uint32_t turn = ++own->turns;
    CAIRN_AWAIT(!own->is_held);
    for (const double until = cairn_thread_cpu_seconds() + own->cpu_seconds;
         cairn_thread_cpu_seconds() < until;) {
    }
    own->is_inside = false;
    const bool has_timer = turn == 1 && own->first_due > 0;
    return (cairn_job_plan){.due = own->is_greedy ? 0 : has_timer ? own->first_due : INFINITY};
}

static cairn_scheduler *start(uint32_t threads)
{
    cairn_error error;
    cairn_scheduler *scheduler = cairn_scheduler_start("test", threads, &error);
    cr_assert_not_null(scheduler);
    return scheduler;
}

static uint32_t count_begun(const probe *probes, uint32_t count)
{
    uint32_t begun = 0;
    for (uint32_t i = 0; i < count; i++) {
        begun += probes[i].turns > 0;
    }
    return begun;
}

Test(scheduler, gives_every_job_its_turn_and_none_before_it_is_due)
{
    probe probes[200] = {0};
    cairn_scheduler *scheduler = start(3);
    for (uint32_t i = 0; i < 200; i++) {
        probes[i].first_due = cairn_monotonic_seconds() + (i * 37 % 50) * 1e-3;
        cairn_scheduler_add(scheduler, &probes[i].job, take_turn, CAIRN_JOB_SHORT);
    }
    for (uint32_t i = 0; i < 200; i++) {
        CAIRN_AWAIT(probes[i].turns == 2);
        cr_assert_geq(probes[i].began, probes[i].first_due);
    }
    cairn_scheduler_destroy(scheduler);
}

Test(scheduler, a_wake_is_not_lost_during_a_turn_and_does_not_wait_for_the_timer)
{
    probe held = {.is_held = true};
    probe timed = {.first_due = cairn_monotonic_seconds() + 3600};
    cairn_scheduler *scheduler = start(3);
    cairn_scheduler_add(scheduler, &held.job, take_turn, CAIRN_JOB_SHORT);
    cairn_scheduler_add(scheduler, &timed.job, take_turn, CAIRN_JOB_SHORT);
    CAIRN_AWAIT(held.turns == 1 && timed.turns == 1);
    cairn_scheduler_wake(scheduler, &held.job);
    cairn_scheduler_wake(scheduler, &timed.job);
    CAIRN_AWAIT(timed.turns == 2);
    held.is_held = false;
    CAIRN_AWAIT(held.turns == 2);
    cairn_scheduler_destroy(scheduler);
}

Test(scheduler, long_turns_leave_threads_to_the_shorter)
{
    probe slow[4] = {{.is_held = true}, {.is_held = true}, {.is_held = true}, {.is_held = true}};
    probe medium[2] = {{.is_held = true}, {.is_held = true}};
    probe quick = {.is_greedy = true};
    cairn_scheduler *scheduler = start(4);
    for (uint32_t i = 0; i < 4; i++) {
        cairn_scheduler_add(scheduler, &slow[i].job, take_turn, CAIRN_JOB_LONG);
    }
    CAIRN_AWAIT(count_begun(slow, 4) == 2);
    for (uint32_t i = 0; i < 2; i++) {
        cairn_scheduler_add(scheduler, &medium[i].job, take_turn, CAIRN_JOB_MEDIUM);
    }
    CAIRN_AWAIT(count_begun(medium, 2) == 1);
    cairn_scheduler_add(scheduler, &quick.job, take_turn, CAIRN_JOB_SHORT);
    CAIRN_AWAIT(quick.turns > 100);
    cr_assert(count_begun(slow, 4) == 2 && count_begun(medium, 2) == 1);
    for (uint32_t i = 0; i < 4; i++) {
        slow[i].is_held = medium[i % 2].is_held = false;
    }
    CAIRN_AWAIT(count_begun(slow, 4) == 4 && count_begun(medium, 2) == 2);
    cairn_scheduler_destroy(scheduler);
}

Test(scheduler, learns_that_a_job_is_long_from_its_last_turn)
{
    probe slow[2] = {{.cpu_seconds = 0.04}, {.cpu_seconds = 0.04}};
    probe quick = {.is_greedy = true};
    cairn_scheduler *scheduler = start(2);
    for (uint32_t i = 0; i < 2; i++) {
        cairn_scheduler_add(scheduler, &slow[i].job, take_turn, CAIRN_JOB_SHORT);
        CAIRN_AWAIT(slow[i].turns == 1 && !slow[i].is_inside);
        slow[i].is_held = true;
    }
    cairn_scheduler_wake(scheduler, &slow[0].job);
    cairn_scheduler_wake(scheduler, &slow[1].job);
    CAIRN_AWAIT(slow[0].turns + slow[1].turns > 2);
    cairn_scheduler_add(scheduler, &quick.job, take_turn, CAIRN_JOB_SHORT);
    CAIRN_AWAIT(quick.turns > 100);
    cr_assert_eq(slow[0].turns + slow[1].turns, 3);
    slow[0].is_held = slow[1].is_held = false;
    cairn_scheduler_destroy(scheduler);
}

Test(scheduler, shares_time_and_not_turns)
{
    probe heavy = {.is_greedy = true, .cpu_seconds = 0.005};
    probe light = {.is_greedy = true};
    cairn_scheduler *scheduler = start(1);
    cairn_scheduler_add(scheduler, &light.job, take_turn, CAIRN_JOB_SHORT);
    cairn_scheduler_add(scheduler, &heavy.job, take_turn, CAIRN_JOB_SHORT);
    CAIRN_AWAIT(heavy.turns >= 10);
    cairn_scheduler_destroy(scheduler);
    cr_assert_gt(light.turns, 10 * heavy.turns);
}

typedef struct thread_note {
    cairn_job job; /* first, so that a turn can find the rest */
    _Atomic pid_t thread;
} thread_note;

static cairn_job_plan note_thread(cairn_job *job)
{
    ((thread_note *)job)->thread = gettid();
    return (cairn_job_plan){.is_finished = true};
}

/* A checkpoint's child is killed when the thread that forked it ends. */
Test(scheduler, its_threads_outlast_a_stop)
{
    cairn_error error;
    cairn_scheduler *scheduler = cairn_scheduler_start("test", 1, &error);
    thread_note note = {0};
    cairn_scheduler_add(scheduler, &note.job, note_thread, CAIRN_JOB_SHORT);
    CAIRN_AWAIT(note.thread != 0);
    cairn_scheduler_stop(scheduler);
    cr_assert_eq(tgkill(getpid(), note.thread, 0), 0);
    cairn_scheduler_destroy(scheduler);
}

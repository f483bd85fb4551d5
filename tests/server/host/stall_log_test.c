#include "server/host/stall_log.h"

#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

typedef struct wakes {
    uint32_t count;
    double gap;           /* seconds between two */
    double step_seconds;  /* that a step takes */
    double metres;        /* that body 7 moves in each */
    uint64_t divergences; /* of body 7 in each */
    uint64_t crowded, throttled;
} wakes;

typedef struct outcome {
    char text[4096];
    uint32_t lines;
    uint64_t stalls, far_moves;
} outcome;

static void note_all(cairn_stall_log *log, wakes plan)
{
    double now = 1000;
    cairn_ticker ticker = cairn_ticker_start(60, 0.1, now);
    for (uint32_t i = 0; i < plan.count; i++) {
        now += plan.gap;
        const cairn_wakeup wake = cairn_ticker_wake(&ticker, now);
        while (cairn_ticker_take_step(&ticker, now)) {
            now += plan.step_seconds;
        }
        cairn_stall_log_record(log, &ticker, wake, (cairn_world_move){7, plan.metres});
        const cairn_world_figures figures = {.crowded = (i + 1) * plan.crowded,
                                             .throttled = (i + 1) * plan.throttled,
                                             .divergences = (i + 1) * plan.divergences,
                                             .last_diverged_body = 7};
        cairn_stall_log_divergences(log, &figures, now);
        cairn_stall_log_work_limits(log, &figures, now);
    }
}

static outcome log_of(wakes plan)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    cairn_error error;
    cairn_stall_log log = {
        .log = cairn_log_create((cairn_log_settings){.descriptor = ends[1]}, &error),
        .stats = cairn_allocate(1, sizeof(cairn_world_stats)),
        .far_move = 5};
    note_all(&log, plan);
    outcome result = {.stalls = log.stats->stalls, .far_moves = log.stats->far_moves};
    cairn_log_destroy(log.log);
    free(log.stats);
    close(ends[1]);
    const ssize_t size = read(ends[0], result.text, sizeof result.text - 1);
    close(ends[0]);
    for (ssize_t i = 0; i < size; i++) {
        result.lines += result.text[i] == '\n';
    }
    return result;
}

Test(stall_log, is_silent_about_ordinary_wakes)
{
    const outcome log = log_of((wakes){1000, 0.02, 0.001, 0.3});
    cr_assert_eq(log.lines + log.stalls + log.far_moves, 0);
}

Test(stall_log, gives_a_stalls_length_the_time_dropped_and_the_farthest_move)
{
    const outcome log = log_of((wakes){1, 1.84, 0, 2});
    cr_assert(log.lines == 1 && log.stalls == 1);
    cr_assert_not_null(strstr(
        log.text, "stall of 1.840 s: dropped 1.740 s; the farthest move was 2.000 m (body 7)"));
}

Test(stall_log, puts_dt_beside_the_distance_of_a_far_move)
{
    const outcome log = log_of((wakes){1, 0.051, 0, 12.5});
    cr_assert(log.lines == 1 && log.far_moves == 1 && log.stalls == 0);
    cr_assert_not_null(strstr(log.text, "dt 0.0500 s, distance 12.500 m"));
}

Test(stall_log, counts_all_but_logs_only_a_burst_and_a_line_a_second)
{
    const outcome stalls = log_of((wakes){50, 0.2, 0, 0});
    cr_assert_eq(stalls.stalls, 50);
    cr_assert_leq(stalls.lines, CAIRN_LOG_BURST + 10);
    const outcome moves = log_of((wakes){500, 0.02, 0, 9});
    cr_assert_eq(moves.far_moves, 500);
    cr_assert_leq(moves.lines, CAIRN_LOG_BURST + 10);
}

Test(stall_log, calls_an_overload_by_its_name)
{
    const outcome log = log_of((wakes){300, 0.001, 0.04, 0});
    cr_assert(log.stalls == 0 && log.lines == 3);
    cr_assert_not_null(strstr(log.text, "overloaded"));
}

Test(stall_log, names_a_diverged_body_and_limits_the_lines)
{
    const outcome log = log_of((wakes){40, 0.02, .divergences = 2});
    cr_assert_eq(log.lines, CAIRN_LOG_BURST);
    cr_assert_not_null(strstr(log.text, "body 7 was stopped (2 in all)"));
}

Test(stall_log, sums_up_crowding_and_names_its_flag)
{
    const outcome log = log_of((wakes){300, 0.02, .crowded = 3});
    cr_assert_eq(log.lines, 2);
    cr_assert_not_null(strstr(log.text, "--max-crowding"));
}

Test(stall_log, sums_up_throttled_steps_and_names_their_flag)
{
    const outcome log = log_of((wakes){300, 0.02, .throttled = 1});
    cr_assert_eq(log.lines, 2);
    cr_assert_not_null(strstr(log.text, "--max-solver-work"));
}

#include "client/load/measure/verdict.h"

#include <criterion/criterion.h>
#include <string.h>

typedef struct trial {
    cairn_load_settings settings;
    cairn_load_outcome outcome;
    cairn_load_verdict verdict;
} trial;

/* A healthy one but for its frames' age, with no thresholds. */
static trial *trial_aged(double age_ms)
{
    const double none = CAIRN_LOAD_UNSET;
    trial *it = cairn_allocate(1, sizeof *it);
    it->settings.thresholds =
        (cairn_load_thresholds){none, none, none, none, none, none, none, none};
    cairn_load_outcome_reset(&it->outcome, 1);
    it->outcome.seconds = 1;
    it->outcome.own_cpu_percent = 10;
    cairn_load_window *window = &it->outcome.stats.window;
    window->traffic[CAIRN_LOAD_STEADY].frames = 1;
    cairn_histogram_add(&window->age, age_ms);
    cairn_histogram_add(&window->gap, 33);
    return it;
}

/* NULL expects none. */
static void assert_problem(trial *it, const char *expected)
{
    cairn_load_judge(&it->settings, &it->outcome, &it->verdict);
    cr_assert_eq(it->verdict.problems.count, expected != NULL);
    cr_assert_str_eq(it->verdict.problems.lines[0], expected ? expected : "");
}

Test(verdict, a_threshold_counts_only_if_given_or_in_a_search)
{
    trial *it = trial_aged(150);
    assert_problem(it, NULL);
    it->settings.find_max = true;
    assert_problem(it, "p99 frame age is 150 ms, over 100 ms");
    it->settings.thresholds.age_ms = 200;
    assert_problem(it, NULL);
    it->outcome.stats.window.missed = 1;
    assert_problem(it, "the share of frames delivered is 50.0 %, under 97 %");
    free(it);
}

Test(verdict, refusals_are_a_failure_only_if_no_command_was_taken)
{
    trial *it = trial_aged(10);
    it->outcome.stats.window.commands = 2;
    it->outcome.stats.window.refusals = 1;
    cairn_error_set(&it->outcome.stats.first_refusal, CAIRN_ERROR_BAD_REQUEST, "unknown op");
    assert_problem(it, NULL);
    it->outcome.stats.window.refusals = 2;
    assert_problem(it, "every command was refused: unknown op");
    free(it);
}

Test(verdict, a_threshold_on_what_was_not_measured_breaks)
{
    trial *it = trial_aged(1);
    it->settings.thresholds.lateness_ms = 1000;
    assert_problem(it, "p99 tick lateness could not be measured");
    free(it);
}

Test(verdict, a_failure_a_drop_or_a_mismatch_always_fails)
{
    trial *it = trial_aged(1);
    cairn_load_stats *stats = &it->outcome.stats;
    stats->failed = 2000;
    assert_problem(it, "2,000 clients failed to join");
    stats->failed = 0;
    stats->dropped = 1;
    assert_problem(it, "1 client was dropped");
    stats->dropped = 0;
    stats->mismatches = 1;
    assert_problem(it, "1 state hash did not match");
    free(it);
}

Test(verdict, the_tester_owns_up_only_if_it_explains_the_figures)
{
    trial *it = trial_aged(500);
    cairn_histogram_add(&it->outcome.stats.window.own_lag, 40);
    assert_problem(it, NULL);
    cr_assert_not(it->verdict.self_limited);

    cairn_histogram_add(&it->outcome.stats.window.own_lag, 400);
    assert_problem(it, NULL);
    cr_assert(it->verdict.self_limited);
    free(it);

    it = trial_aged(1);
    it->outcome.own_cpu_percent = 97;
    assert_problem(it, NULL);
    cr_assert_not_null(strstr(it->verdict.notes.lines[0], "itself the bottleneck"));
    free(it);
}

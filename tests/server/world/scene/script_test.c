#include "tests/server/world/rig.h"

#include "common/math/random.h"

typedef struct diary {
    uint32_t entries[64];
    uint32_t count, failures;
    cairn_error last_failure;
} diary;

static void note(void *context, const cairn_script_report *report)
{
    diary *log = context;
    cr_assert_lt(log->count, 64);
    log->entries[log->count++] = report->index;
    if (report->error) {
        log->failures++;
        log->last_failure = *report->error;
    }
}

static rig open_script(const char *entries, diary *log)
{
    cairn_world_config config = cairn_world_default_config();
    config.context = log;
    config.on_script = note;
    cairn_buffer scene = {0};
    cairn_buffer_printf(&scene, "{'bodies': [" COLUMN "], 'script': [%s]}", entries);
    const rig test = rig_open_with(cairn_buffer_text(&scene), &config);
    cairn_buffer_free(&scene);
    return test;
}

Test(script, an_entry_runs_before_the_first_step_that_starts_at_or_after_its_time)
{
    diary log = {0};
    rig test = open_script("{'at': 0, 'op': 'status'}, {'at': 0.0166672, 'op': 'status'},"
                           "{'at': 0.016669, 'op': 'status'}",
                           &log);
    for (uint32_t steps = 0; steps <= 3; steps++) {
        cr_assert_eq(log.count, steps);
        rig_step(&test, 1);
    }
    rig_close(&test);
}

Test(script, entries_run_by_time_and_then_as_listed)
{
    cairn_random random = {3};
    uint32_t times[50];
    cairn_buffer entries = {0};
    for (size_t i = 0; i < 50; i++) {
        times[i] = cairn_random_below(&random, 12);
        cairn_buffer_printf(&entries, "{'at': %ue-2, 'op': 'status'},", times[i]);
    }
    diary log = {0};
    rig test = open_script(cairn_buffer_text(&entries), &log);
    rig_step(&test, 10);
    cr_assert_eq(log.count, 50);
    for (size_t i = 1; i < 50; i++) {
        const uint32_t before = log.entries[i - 1];
        const uint32_t after = log.entries[i];
        cr_assert(times[before] < times[after] ||
                  (times[before] == times[after] && before < after));
    }
    cairn_buffer_free(&entries);
    rig_close(&test);
}

Test(script, every_repeats_an_entry_up_to_and_including_until)
{
    diary log = {0};
    rig test = open_script("{'at': 0.1, 'every': 0.1, 'until': 0.7, 'op': 'status'}", &log);
    rig_step(&test, 120);
    cr_assert_eq(log.count, 7);
    rig_close(&test);
}

Test(script, a_failure_is_reported_and_the_rest_goes_on)
{
    diary log = {0};
    rig test = open_script("{'at': 0, 'op': 'subscribe'}, {'at': 0, 'op': 'remove', 'body': 'x'},"
                           "{'at': 0, 'op': 'remove', 'body': 'crate.2'}",
                           &log);
    rig_step(&test, 1);
    cr_assert_eq(log.failures, 2);
    rig_expect_message(&log.last_failure, "script[1].body: no body is named 'x'");
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 3);
    rig_close(&test);
}

Test(script, can_pause_the_world_and_grant_it_steps)
{
    diary log = {0};
    rig test =
        open_script("{'at': 0.5, 'op': 'pause'}, {'at': 0.5, 'op': 'step', 'ticks': 3}", &log);
    rig_step(&test, 100);
    cr_assert_eq(cairn_world_get_figures(test.world).tick, 33);
    rig_close(&test);
}

Test(script, a_scripted_reset_makes_a_loop)
{
    diary log = {0};
    rig test =
        open_script("{'at': 0, 'op': 'remove', 'body': 2}, {'at': 0.5, 'op': 'reset'}", &log);
    rig_step(&test, 70);
    const cairn_world_figures figures = cairn_world_get_figures(test.world);
    cr_assert(figures.tick == 10 && figures.epoch == 3 && figures.bodies == 3 && log.failures == 0);
    rig_close(&test);
}

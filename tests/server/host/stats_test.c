#include "server/host/stats.h"

#include "proto/value/writer.h"
#include "tests/support/wire/wire.h"

#include <criterion/criterion.h>
#include <string.h>

Test(stats, a_world_is_stuck_once_a_tick_is_long_overdue_but_not_while_it_loads)
{
    cairn_world_stats *stats = cairn_allocate(1, sizeof *stats);
    cr_assert_not(cairn_stats_is_stuck(stats, 5, 1000));
    stats->next_due = 1000;
    cr_assert_not(cairn_stats_is_stuck(stats, 5, 1004.9));
    cr_assert(cairn_stats_is_stuck(stats, 5, 1005.1));
    free(stats);
}

Test(stats, status_has_only_the_recent_step_times)
{
    cairn_world_stats *stats = cairn_allocate(1, sizeof *stats);
    cairn_stats_record_step(stats, 100, 100, 100.5);
    for (uint32_t second = 101; second < 110; second++) {
        cairn_stats_record_step(stats, second, second + 0.001, second + 0.003);
    }
    cairn_buffer pairs = {0};
    cairn_buffer map = {0};
    cairn_write_map(&map, cairn_stats_write_status(stats, (cairn_route_stats){3, 0, 0}, &pairs));
    cairn_buffer_append(&map, pairs.data, pairs.size);
    cairn_document status;
    cairn_error error;
    cr_assert(
        cairn_document_parse(cairn_buffer_bytes(&map), CAIRN_DOCUMENT_ANY_SIZE, &status, &error));
    cr_assert_eq(cairn_wire_number(&status.root, "clients"), 3);
    cr_assert_float_eq(cairn_wire_number(&status.root, "step_ms.max"), 2, 0.01);
    cr_assert_float_eq(cairn_wire_number(&status.root, "tick_lateness_us.1.0"), 1000, 50);
    cr_assert_eq(cairn_wire_number(&status.root, "tick_lateness_us.1.1"), 9);
    cairn_document_free(&status);
    cairn_buffer_free(&map);
    cairn_buffer_free(&pairs);
    cairn_stats_free(stats);
    free(stats);
}

Test(stats, counts_refusals_by_code_and_by_limit)
{
    cairn_world_stats *stats = cairn_allocate(1, sizeof *stats);
    const char *const limits[] = {"max-bodies", "max-joints", "max-bodies"};
    for (size_t i = 0; i < CAIRN_COUNT_OF(limits); i++) {
        cairn_stats_record_command(stats, &(cairn_command_outcome){.status = CAIRN_COMMAND_REFUSED,
                                                                   .error.code = CAIRN_ERROR_LIMIT,
                                                                   .limit = limits[i]});
    }
    cairn_buffer page = {0};
    cairn_stats_write_metrics(stats, &page);
    const char *text = cairn_buffer_text(&page);
    cr_assert_not_null(strstr(text, "cairn_commands_total{result=\"limit\"} 3\n"));
    cr_assert_not_null(strstr(text, "cairn_limit_refusals_total{limit=\"max-bodies\"} 2\n"));
    cr_assert_not_null(strstr(text, "cairn_limit_refusals_total{limit=\"max-joints\"} 1\n"));
    cairn_buffer_free(&page);
    free(stats);
}

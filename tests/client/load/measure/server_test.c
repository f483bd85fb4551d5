#include "client/load/measure/server.h"

#include "proto/json/json.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static cairn_load_status status_of(const char *text, double at)
{
    cairn_json json;
    cairn_error error;
    cr_assert(cairn_json_parse(&json, (cairn_bytes){(const uint8_t *)text, strlen(text)}, &error));
    cairn_load_status status = {0};
    cairn_load_status_read(&status, &json.root, at);
    cairn_json_free(&json);
    return status;
}

Test(server_figures, cover_only_the_time_between_two_answers)
{
    cairn_load_status opening = status_of("{\"stalls\": 3, \"dropped_seconds\": 9, \"cpu_seconds\":"
                                          " 50, \"tick_lateness_us\": [[500, 90], [4000000, 3]]}",
                                          100);
    cairn_load_status closing =
        status_of("{\"stalls\": 4, \"dropped_seconds\": 10, \"cpu_seconds\": 54, "
                  "\"tick_lateness_us\": [[500, 99], \"odd\", [20000, 1], [4000000, 3]]}",
                  110);
    cairn_load_server_figures figures;
    cairn_load_server_figures_between(&opening, &closing, &figures);
    cr_assert_eq(figures.stalls, 1);
    cr_assert_float_eq(figures.speed_percent, 90, 1e-9);
    cr_assert_float_eq(figures.cpu_percent, 40, 1e-9);
    cr_assert_eq(figures.lateness.count, 10);
    cr_assert_eq(figures.lateness.max, 20);
    cr_assert(isnan(figures.bodies));

    cairn_load_server_figures_between(&opening, &(cairn_load_status){0}, &figures);
    cr_assert(isnan(figures.speed_percent));
    cr_assert_eq(figures.lateness.count, 0);
    cairn_load_status_free(&opening);
    cairn_load_status_free(&closing);
}

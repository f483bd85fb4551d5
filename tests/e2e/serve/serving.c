#include "tests/e2e/serve/serving.h"

#include <stdio.h>

void stop_cleanly(cairn_test_process *process)
{
    if (cairn_test_stop(process) != 0) {
        cairn_test_abort("it exited with %d. Its stderr:\n%s", process->status, process->err);
    }
    cairn_test_process_free(process);
}

double metric_of(const cairn_test_process *process, const char *series)
{
    return cairn_test_metric(process->http_port, series);
}

double refusals_of(const cairn_test_process *process, const char *reason)
{
    char series[96];
    snprintf(series, sizeof series, "cairn_refusals_total{reason=\"%s\"}", reason);
    return metric_of(process, series);
}

int http_status_of(const cairn_test_process *process, const char *path)
{
    cairn_buffer body = {0};
    const int status = cairn_test_http_get(process->http_port, path, &body);
    cairn_buffer_free(&body);
    return status;
}

double status_of(cairn_wire *wire, const char *key)
{
    return cairn_wire_number(cairn_wire_do(wire, "{\"op\": \"status\"}"), key);
}

static const cairn_changes *follow_to(cairn_wire *wire, cairn_changes wanted)
{
    const double deadline = cairn_monotonic_seconds() + CAIRN_TEST_PATIENCE_SECONDS;
    while (cairn_monotonic_seconds() < deadline) {
        const cairn_changes *state = cairn_wire_next_state(wire);
        if (state->tick >= wanted.tick && state->paused >= wanted.paused &&
            state->full >= wanted.full) {
            return state;
        }
    }
    cairn_test_abort("the awaited state never came");
}

const cairn_changes *follow_to_tick(cairn_wire *wire, uint64_t tick)
{
    return follow_to(wire, (cairn_changes){.tick = tick});
}

const cairn_changes *follow_to_pause(cairn_wire *wire)
{
    return follow_to(wire, (cairn_changes){.paused = true});
}

const cairn_changes *follow_to_full(cairn_wire *wire)
{
    return follow_to(wire, (cairn_changes){.full = true});
}

bool is_dismissed(cairn_wire *wire, const char *code, const char *part)
{
    const msgpack_object *error = cairn_wire_await(wire, CAIRN_MESSAGE_ERROR);
    return cairn_wire_says(error, "code", code) && cairn_wire_says(error, "message", part) &&
           !cairn_wire_next(wire);
}

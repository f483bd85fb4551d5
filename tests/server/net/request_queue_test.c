#include "server/net/request_queue.h"

#include "common/math/random.h"
#include "common/os/memory.h"

#include <criterion/criterion.h>

static void push(cairn_request_queue *queue, const cairn_backend_request *request, uint32_t copies)
{
    for (uint32_t i = 0; i < copies; i++) {
        cairn_request_queue_push(queue, cairn_duplicate(request, sizeof *request));
    }
}

/* Finishes one request, and gives its client, or 0 if there was no turn. */
static cairn_id serve(cairn_request_queue *queue, uint64_t work)
{
    const cairn_turn turn = cairn_request_queue_begin_turn(queue);
    if (!turn.request) {
        return CAIRN_NO_ID;
    }
    const cairn_id client = turn.request->client;
    cairn_request_queue_end_turn(queue, work, true);
    free(turn.request);
    return client;
}

static uint32_t serve_round(cairn_request_queue *queue, uint64_t work)
{
    uint32_t served = 0;
    while (serve(queue, work) != CAIRN_NO_ID) {
        served++;
    }
    cairn_request_queue_next_round(queue);
    return served;
}

Test(request_queue, holds_a_client_to_its_commands_per_round)
{
    cairn_request_queue *queue = cairn_request_queue_create((cairn_quota){4, 1000});
    push(queue, &(cairn_backend_request){.client = 1}, 10);
    cr_assert_eq(serve_round(queue, 1), 4);
    cr_assert_eq(serve_round(queue, 1), 4);
    cr_assert_eq(serve_round(queue, 1), 2);
    cr_assert_eq(cairn_request_queue_deferrals(queue), 2);
    cairn_request_queue_destroy(queue);
}

Test(request_queue, makes_a_client_pay_back_heavy_work_even_with_an_empty_queue)
{
    cairn_request_queue *queue = cairn_request_queue_create((cairn_quota){100, 10});
    push(queue, &(cairn_backend_request){.client = 1}, 1);
    cr_assert_eq(serve_round(queue, 35), 1);
    push(queue, &(cairn_backend_request){.client = 1}, 1);
    cr_assert_eq(serve_round(queue, 1), 0);
    cr_assert_eq(serve_round(queue, 1), 0);
    cr_assert_eq(serve_round(queue, 1), 1);
    cairn_request_queue_destroy(queue);
}

Test(request_queue, puts_a_sparse_command_before_a_busy_clients)
{
    cairn_request_queue *queue = cairn_request_queue_create((cairn_quota){100, 1000});
    for (cairn_id client = 1; client <= 50; client++) {
        push(queue, &(cairn_backend_request){.client = client}, 5);
        serve(queue, 1);
        serve(queue, 1);
    }
    push(queue, &(cairn_backend_request){.client = 99}, 1);
    const cairn_id first = serve(queue, 1);
    cr_assert(first == 99 || serve(queue, 1) == 99);
    cairn_request_queue_destroy(queue);
}

Test(request_queue, tells_that_a_client_has_left)
{
    cairn_request_queue *queue = cairn_request_queue_create((cairn_quota){100, 1000});
    push(queue, &(cairn_backend_request){.client = 1}, 1);
    cr_assert_not(cairn_request_queue_begin_turn(queue).client_left);
    cairn_request_queue_end_turn(queue, 1, false);
    push(queue, &(cairn_backend_request){.client = 1, .kind = CAIRN_REQUEST_DISCONNECT}, 1);
    cr_assert(cairn_request_queue_begin_turn(queue).client_left);
    cairn_request_queue_end_turn(queue, 1, false);
    cr_assert_eq(serve_round(queue, 1), 2);
    cairn_request_queue_destroy(queue);
}

Test(request_queue, keeps_each_clients_order_and_loses_nothing)
{
    enum {
        CLIENTS = 7,
        REQUESTS = 3000
    };
    cairn_random random = {42};
    cairn_request_queue *queue = cairn_request_queue_create((cairn_quota){3, 20});
    uint64_t pushed[CLIENTS + 1] = {0};
    uint64_t finished[CLIENTS + 1] = {0};
    for (uint32_t to_push = REQUESTS, to_finish = REQUESTS, i = 0; to_finish > 0; i++) {
        cr_assert_lt(i, 100 * REQUESTS);
        if (to_push > 0 && cairn_random_below(&random, 2)) {
            const cairn_id client = 1 + cairn_random_below(&random, CLIENTS);
            push(queue, &(cairn_backend_request){.client = client, .number = pushed[client]++}, 1);
            to_push--;
        }
        cairn_backend_request *request = cairn_request_queue_begin_turn(queue).request;
        if (!request) {
            cairn_request_queue_next_round(queue);
            continue;
        }
        cr_assert_eq(request->number, finished[request->client]);
        const bool is_finished = cairn_random_below(&random, 4) > 0;
        cairn_request_queue_end_turn(queue, cairn_random_below(&random, 30), is_finished);
        if (is_finished) {
            finished[request->client]++;
            to_finish--;
            free(request);
        }
    }
    cairn_request_queue_destroy(queue);
}

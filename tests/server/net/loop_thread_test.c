#include "server/net/loop_thread.h"

#include "common/os/memory.h"

#include <criterion/criterion.h>
#include <pthread.h>

enum {
    SENDERS = 3,
    MESSAGES_EACH = 5000,
};

typedef struct test_message {
    cairn_queue_node node;
    uint32_t sender, number;
} test_message;

typedef struct receiver {
    cairn_loop_thread *thread;
    _Atomic uint32_t senders;
    uint32_t in_order[SENDERS];
    uint32_t discarded;
} receiver;

static void receive(void *context, cairn_queue_node *node)
{
    const test_message *received = (test_message *)node;
    uint32_t *expected = &((receiver *)context)->in_order[received->sender];
    *expected += received->number == *expected;
    free(node);
}

static void discard(void *context, cairn_queue_node *node)
{
    ((receiver *)context)->discarded++;
    free(node);
}

static const cairn_loop_callbacks CALLBACKS = {
    .name = "test", .on_message = receive, .free_message = discard};

static void *post_all(void *context)
{
    receiver *own = context;
    const uint32_t sender = own->senders++;
    for (uint32_t i = 0; i < MESSAGES_EACH; i++) {
        cairn_loop_thread_post(
            own->thread,
            cairn_duplicate(&(test_message){.sender = sender, .number = i}, sizeof(test_message)));
    }
    return NULL;
}

Test(loop_thread, receives_every_senders_messages_in_order_before_it_stops)
{
    receiver own = {0};
    cairn_error error;
    own.thread = cairn_loop_thread_create(&CALLBACKS, &own, &error);
    cr_assert(cairn_loop_thread_start(own.thread, &error));
    pthread_t threads[SENDERS];
    for (uint32_t i = 0; i < SENDERS; i++) {
        pthread_create(&threads[i], NULL, post_all, &own);
    }
    for (uint32_t i = 0; i < SENDERS; i++) {
        pthread_join(threads[i], NULL);
    }
    cairn_loop_thread_destroy(own.thread);
    for (uint32_t i = 0; i < SENDERS; i++) {
        cr_assert_eq(own.in_order[i], MESSAGES_EACH);
    }
}

Test(loop_thread, discards_what_comes_after_it_stopped)
{
    receiver own = {0};
    cairn_error error;
    own.thread = cairn_loop_thread_create(&CALLBACKS, &own, &error);
    cairn_loop_thread_stop(own.thread);
    post_all(&own);
    cairn_loop_thread_destroy(own.thread);
    cr_assert_eq(own.discarded, MESSAGES_EACH);
}

#include "server/net/loop_thread.h"

#include "common/os/memory.h"

#include <criterion/criterion.h>
#include <pthread.h>

enum {
    SENDERS = 3,
    MESSAGES_EACH = 5000,
};

typedef struct note {
    cairn_queue_node node;
    uint32_t sender, number;
} note;

typedef struct inbox {
    cairn_loop_thread *thread;
    _Atomic uint32_t senders;
    uint32_t in_order[SENDERS];
    uint32_t discarded;
} inbox;

static void receive(void *context, cairn_queue_node *node)
{
    const note *received = (note *)node;
    uint32_t *expected = &((inbox *)context)->in_order[received->sender];
    *expected += received->number == *expected;
    free(node);
}

static void discard(void *context, cairn_queue_node *node)
{
    ((inbox *)context)->discarded++;
    free(node);
}

static const cairn_loop_callbacks CALLBACKS = {
    .name = "test", .on_message = receive, .free_message = discard};

static void *post_all(void *context)
{
    inbox *box = context;
    const uint32_t sender = box->senders++;
    for (uint32_t i = 0; i < MESSAGES_EACH; i++) {
        cairn_loop_thread_post(
            box->thread, cairn_duplicate(&(note){.sender = sender, .number = i}, sizeof(note)));
    }
    return NULL;
}

Test(loop_thread, receives_every_senders_messages_in_order_before_it_stops)
{
    inbox box = {0};
    cairn_error error;
    box.thread = cairn_loop_thread_create(&CALLBACKS, &box, &error);
    cr_assert(cairn_loop_thread_start(box.thread, &error));
    pthread_t threads[SENDERS];
    for (uint32_t i = 0; i < SENDERS; i++) {
        pthread_create(&threads[i], NULL, post_all, &box);
    }
    for (uint32_t i = 0; i < SENDERS; i++) {
        pthread_join(threads[i], NULL);
    }
    cairn_loop_thread_destroy(box.thread);
    for (uint32_t i = 0; i < SENDERS; i++) {
        cr_assert_eq(box.in_order[i], MESSAGES_EACH);
    }
}

Test(loop_thread, discards_what_comes_after_it_stopped)
{
    inbox box = {0};
    cairn_error error;
    box.thread = cairn_loop_thread_create(&CALLBACKS, &box, &error);
    cairn_loop_thread_stop(box.thread);
    post_all(&box);
    cairn_loop_thread_destroy(box.thread);
    cr_assert_eq(box.discarded, MESSAGES_EACH);
}

#include "server/net/actor.h"

#include "common/os/memory.h"

#include <criterion/criterion.h>
#include <pthread.h>

enum {
    SENDERS = 3,
    LETTERS_EACH = 5000,
};

typedef struct note {
    cairn_letter letter;
    uint32_t sender, number;
} note;

typedef struct inbox {
    cairn_actor *actor;
    _Atomic uint32_t senders;
    uint32_t in_order[SENDERS];
    uint32_t discarded;
} inbox;

static void receive(void *context, cairn_letter *letter)
{
    const note *received = (note *)letter;
    uint32_t *expected = &((inbox *)context)->in_order[received->sender];
    *expected += received->number == *expected;
    free(letter);
}

static void discard(void *context, cairn_letter *letter)
{
    ((inbox *)context)->discarded++;
    free(letter);
}

static const cairn_actor_role ROLE = {.name = "test", .receive = receive, .discard = discard};

static void *post_all(void *context)
{
    inbox *box = context;
    const uint32_t sender = box->senders++;
    for (uint32_t i = 0; i < LETTERS_EACH; i++) {
        cairn_actor_post(box->actor,
                         cairn_duplicate(&(note){.sender = sender, .number = i}, sizeof(note)));
    }
    return NULL;
}

Test(actor, receives_every_senders_letters_in_order_before_it_stops)
{
    inbox box = {0};
    cairn_error error;
    box.actor = cairn_actor_create(&ROLE, &box, &error);
    cr_assert(cairn_actor_start(box.actor, &error));
    pthread_t threads[SENDERS];
    for (uint32_t i = 0; i < SENDERS; i++) {
        pthread_create(&threads[i], NULL, post_all, &box);
    }
    for (uint32_t i = 0; i < SENDERS; i++) {
        pthread_join(threads[i], NULL);
    }
    cairn_actor_destroy(box.actor);
    for (uint32_t i = 0; i < SENDERS; i++) {
        cr_assert_eq(box.in_order[i], LETTERS_EACH);
    }
}

Test(actor, discards_what_comes_after_it_stopped)
{
    inbox box = {0};
    cairn_error error;
    box.actor = cairn_actor_create(&ROLE, &box, &error);
    cairn_actor_stop(box.actor);
    post_all(&box);
    cairn_actor_destroy(box.actor);
    cr_assert_eq(box.discarded, LETTERS_EACH);
}

#include "server/net/player/mailbox.h"

#include "common/os/memory.h"

#include <pthread.h>
#include <string.h>

/* Stands for a name in the `body` of an input that waits. No body has this id. */
#define NAMED_BODY UINT64_MAX

typedef struct stored_name {
    size_t size;
    char text[CAIRN_MAX_NAME_SIZE];
} stored_name;

struct cairn_mailbox {
    pthread_mutex_t lock; /* guards the next four */
    cairn_input_buffer inputs;
    bool has_own;
    cairn_own own;
    stored_name newest_name;

    stored_name taken_name; /* the backend's */
    cairn_claims claims;
};

cairn_mailbox *cairn_mailbox_create(const cairn_claims *claims, cairn_input_timing timing)
{
    cairn_mailbox *mailbox = cairn_allocate(1, sizeof *mailbox);
    pthread_mutex_init(&mailbox->lock, NULL);
    mailbox->inputs = cairn_input_buffer_create(timing);
    mailbox->claims = *claims;
    return mailbox;
}

void cairn_mailbox_destroy(cairn_mailbox *mailbox)
{
    if (mailbox) {
        cairn_input_buffer_free(&mailbox->inputs);
        pthread_mutex_destroy(&mailbox->lock);
        free(mailbox);
    }
}

const cairn_claims *cairn_mailbox_claims(const cairn_mailbox *mailbox)
{
    return &mailbox->claims;
}

void cairn_mailbox_put_input(cairn_mailbox *mailbox, cairn_input input, cairn_text body_name)
{
    pthread_mutex_lock(&mailbox->lock);
    if (body_name.size > 0) {
        input.body = NAMED_BODY;
        mailbox->newest_name.size = body_name.size;
        memcpy(mailbox->newest_name.text, body_name.data, body_name.size);
    }
    cairn_input_buffer_put(&mailbox->inputs, &input);
    pthread_mutex_unlock(&mailbox->lock);
}

cairn_due_input cairn_mailbox_take_input(cairn_mailbox *mailbox)
{
    cairn_input_buffer *inputs = &mailbox->inputs;
    cairn_due_input due = {0};
    pthread_mutex_lock(&mailbox->lock);
    due.has_move = cairn_input_buffer_take(inputs, &due.move);
    if (due.move.body == NAMED_BODY && mailbox->newest_name.size > 0) {
        mailbox->taken_name = mailbox->newest_name;
        due.move.body = CAIRN_NO_ID;
        due.body_name = (cairn_text){mailbox->taken_name.text, mailbox->taken_name.size};
    }
    due.progress = cairn_input_buffer_progress(inputs);
    due.repeated = inputs->repeated;
    due.skipped = inputs->skipped;
    inputs->repeated = inputs->skipped = 0;
    pthread_mutex_unlock(&mailbox->lock);
    return due;
}

void cairn_mailbox_put_own(cairn_mailbox *mailbox, const cairn_own *own)
{
    pthread_mutex_lock(&mailbox->lock);
    mailbox->own = *own;
    mailbox->has_own = true;
    pthread_mutex_unlock(&mailbox->lock);
}

bool cairn_mailbox_take_own(cairn_mailbox *mailbox, cairn_own *own)
{
    pthread_mutex_lock(&mailbox->lock);
    const bool has_own = mailbox->has_own;
    *own = mailbox->own;
    mailbox->has_own = false;
    pthread_mutex_unlock(&mailbox->lock);
    return has_own;
}

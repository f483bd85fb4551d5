#include "server/net/io/worker.h"

#include "server/net/io/connection.h"

enum {
    REVIEW_MS = 200, /* within CAIRN_UPTIME_LONGEST_GAP */
    /* Effort is counted in small writes, of about ten microseconds. */
    BYTES_PER_EFFORT = 16 * 1024,
    SLICE_EFFORT = 128,
    BULK_SLICE_EFFORT = 64,
};

void cairn_worker_read_clock(cairn_worker *worker)
{
    worker->now = cairn_uptime_read(&worker->uptime, cairn_monotonic_seconds());
}

static uint64_t effort_so_far(const cairn_worker *worker)
{
    return worker->writes + worker->bytes_sent / BYTES_PER_EFFORT;
}

/* True if it has members left to visit. They go round in a circle, so when a new state cuts a
 * visit short, those who missed the last one are first. */
static bool visit_members(cairn_worker *worker, cairn_channel *channel)
{
    const uint64_t limit = effort_so_far(worker) + SLICE_EFFORT;
    while (channel->unvisited > 0 && effort_so_far(worker) < limit) {
        if (cairn_list_is_empty(&channel->members)) {
            channel->unvisited = 0;
            break;
        }
        cairn_link *link = channel->members.next;
        channel->unvisited--;
        cairn_list_move_to_back(&channel->members, link);
        cairn_connection *member = CAIRN_ITEM_OF(link, cairn_connection, membership);
        if (!member->is_blocked && !cairn_link_is_listed(&member->turn)) {
            cairn_connection_write(member);
        }
    }
    return channel->unvisited > 0;
}

static void give_turns(cairn_worker *worker, cairn_link *turns, uint64_t effort)
{
    const uint64_t limit = effort_so_far(worker) + effort;
    while (!cairn_list_is_empty(turns) && effort_so_far(worker) < limit) {
        cairn_link *link = turns->next;
        cairn_link_remove(link);
        cairn_connection_write(CAIRN_ITEM_OF(link, cairn_connection, turn));
    }
}

static void write_round(uv_idle_t *rounds)
{
    cairn_worker *worker = rounds->data;
    cairn_worker_read_clock(worker);
    give_turns(worker, &worker->prompt_turns, SLICE_EFFORT);
    bool has_more = false;
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        has_more |= visit_members(worker, &worker->channels[i]);
    }
    give_turns(worker, &worker->bulk_turns, BULK_SLICE_EFFORT);

    worker->commons->counters.bytes_sent += worker->bytes_sent;
    worker->commons->counters.states_sent += worker->states_sent;
    worker->writes = worker->bytes_sent = worker->states_sent = 0;
    if (!has_more && cairn_list_is_empty(&worker->prompt_turns) &&
        cairn_list_is_empty(&worker->bulk_turns)) {
        uv_idle_stop(rounds);
    }
}

void cairn_worker_keep_writing(cairn_worker *worker)
{
    uv_idle_start(&worker->rounds, write_round);
}

/* From the last to the first, so that `visit` may close the connection. */
static void for_each_connection(cairn_worker *worker, void (*visit)(cairn_connection *))
{
    for (uint32_t i = worker->connections.count; i-- > 0;) {
        visit(worker->connections.items[i]);
    }
}

static void review(uv_timer_t *timer)
{
    cairn_worker *worker = timer->data;
    cairn_worker_read_clock(worker);
    for_each_connection(worker, cairn_connection_review);
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        cairn_channel_trim(&worker->channels[i], cairn_worker_settings(worker)->ack_window,
                           worker->now);
    }
}

/* The hub saw no viewers. Any who came just then need a keyframe of the next tier. */
static void end_channel(cairn_channel *channel)
{
    cairn_channel_clear(channel);
    for (cairn_link *link = channel->members.next; link != &channel->members; link = link->next) {
        CAIRN_ITEM_OF(link, cairn_connection, membership)->next_state = CAIRN_NO_STATE;
    }
    channel->unvisited = channel->member_count;
}

static void receive_for_client(cairn_worker *worker, cairn_mail *mail)
{
    const uint32_t index = cairn_index_map_get(&worker->index_of_client, mail->client);
    cairn_connection *connection =
        index == CAIRN_NO_INDEX ? NULL : worker->connections.items[index];
    if (mail->kind == CAIRN_MAIL_ANSWER) {
        if (connection) {
            cairn_connection_queue_answer(connection, &mail->answer);
        }
        cairn_buffer_free(&mail->answer.frame);
    } else {
        if (connection) {
            cairn_connection_queue_events(connection, &mail->events);
        }
        cairn_buffer_free(&mail->events.items);
    }
}

static void receive(void *context, cairn_letter *letter)
{
    cairn_worker *worker = context;
    cairn_mail *mail = (cairn_mail *)letter;
    cairn_channel *channel = &worker->channels[mail->channel];
    cairn_worker_read_clock(worker);
    switch (mail->kind) {
    case CAIRN_MAIL_ARRIVAL:
        cairn_connection_open(worker, mail->client, mail->socket);
        break;
    case CAIRN_MAIL_ANSWER:
    case CAIRN_MAIL_EVENTS:
        receive_for_client(worker, mail);
        break;
    case CAIRN_MAIL_STATE:
        cairn_channel_add_state(channel, mail->state, worker->now);
        break;
    case CAIRN_MAIL_KEYFRAME:
        cairn_channel_add_keyframe(channel, mail->keyframe, worker->now);
        break;
    case CAIRN_MAIL_CHANNEL_ENDED:
        end_channel(channel);
        break;
    case CAIRN_MAIL_RATES:
        worker->rates = mail->rates;
        for_each_connection(worker, cairn_connection_note_new_rates);
        break;
    }
    cairn_worker_keep_writing(worker);
    free(mail);
}

static void finish(void *context)
{
    cairn_worker *worker = context;
    give_turns(worker, &worker->prompt_turns, UINT32_MAX);
    for_each_connection(worker, cairn_connection_close);
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        cairn_channel_clear(&worker->channels[i]);
    }
}

cairn_worker *cairn_worker_create(cairn_commons *commons, cairn_error *error)
{
    /* All who post to a worker stop before it does, so it is left with no letters to discard. */
    static const cairn_actor_role role = {.name = "cairn-io", .receive = receive, .finish = finish};
    cairn_worker *worker = cairn_allocate(1, sizeof *worker);
    worker->commons = commons;
    if (!(worker->actor = cairn_actor_create(&role, worker, error))) {
        free(worker);
        return NULL;
    }
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        cairn_list_init(&worker->channels[i].members);
    }
    cairn_list_init(&worker->prompt_turns);
    cairn_list_init(&worker->bulk_turns);
    uv_idle_init(cairn_actor_loop(worker->actor), &worker->rounds);
    uv_timer_init(cairn_actor_loop(worker->actor), &worker->review);
    worker->rounds.data = worker->review.data = worker;
    uv_timer_start(&worker->review, review, REVIEW_MS, REVIEW_MS);
    return worker;
}

void cairn_worker_destroy(cairn_worker *worker)
{
    if (worker) {
        cairn_actor_destroy(worker->actor);
        cairn_array_free(&worker->connections);
        cairn_index_map_free(&worker->index_of_client);
        free(worker);
    }
}

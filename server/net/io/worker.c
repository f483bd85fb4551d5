#include "server/net/io/worker.h"

#include "server/net/io/connection.h"

enum {
    REVIEW_MS = 200, /* within CAIRN_CLOCK_MAX_GAP */
    /* Effort is counted in small writes, of about ten microseconds. */
    BYTES_PER_EFFORT = 16 * 1024,
    SLICE_EFFORT = 128,
    BULK_SLICE_EFFORT = 64,
};

void cairn_worker_read_clock(cairn_worker *worker)
{
    worker->now = cairn_clamped_clock_read(&worker->clock, cairn_monotonic_seconds());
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
        cairn_list_node *link = channel->members.next;
        channel->unvisited--;
        cairn_list_move_to_back(&channel->members, link);
        cairn_connection *member = CAIRN_CONTAINER_OF(link, cairn_connection, membership);
        if (!member->is_blocked && !cairn_list_is_linked(&member->turn)) {
            cairn_connection_write(member);
        }
    }
    return channel->unvisited > 0;
}

static void give_turns(cairn_worker *worker, cairn_list_node *turns, uint64_t effort)
{
    const uint64_t limit = effort_so_far(worker) + effort;
    while (!cairn_list_is_empty(turns) && effort_so_far(worker) < limit) {
        cairn_list_node *link = turns->next;
        cairn_list_remove(link);
        cairn_connection_write(CAIRN_CONTAINER_OF(link, cairn_connection, turn));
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

    worker->shared->counters.bytes_sent += worker->bytes_sent;
    worker->shared->counters.states_sent += worker->states_sent;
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
    for (cairn_list_node *link = channel->members.next; link != &channel->members;
         link = link->next) {
        CAIRN_CONTAINER_OF(link, cairn_connection, membership)->next_state = CAIRN_NO_STATE;
    }
    channel->unvisited = channel->member_count;
}

static void receive_for_client(cairn_worker *worker, cairn_worker_message *message)
{
    const uint32_t index = cairn_index_map_get(&worker->index_of_client, message->client);
    cairn_connection *connection =
        index == CAIRN_NO_INDEX ? NULL : worker->connections.items[index];
    if (message->kind == CAIRN_WORKER_REPLY) {
        if (connection) {
            cairn_connection_queue_reply(connection, &message->answer);
        }
        cairn_buffer_free(&message->answer.frame);
    } else {
        if (connection) {
            cairn_connection_queue_events(connection, &message->events);
        }
        cairn_buffer_free(&message->events.items);
    }
}

static void receive(void *context, cairn_queue_node *node)
{
    cairn_worker *worker = context;
    cairn_worker_message *message = (cairn_worker_message *)node;
    cairn_channel *channel = &worker->channels[message->channel];
    cairn_worker_read_clock(worker);
    switch (message->kind) {
    case CAIRN_WORKER_ACCEPTED:
        cairn_connection_open(worker, message->client, message->socket);
        break;
    case CAIRN_WORKER_REPLY:
    case CAIRN_WORKER_EVENTS:
        receive_for_client(worker, message);
        break;
    case CAIRN_WORKER_STATE:
        cairn_channel_add_state(channel, message->state, worker->now);
        break;
    case CAIRN_WORKER_KEYFRAME:
        cairn_channel_add_keyframe(channel, message->keyframe, worker->now);
        break;
    case CAIRN_WORKER_CHANNEL_ENDED:
        end_channel(channel);
        break;
    case CAIRN_WORKER_RATES:
        worker->rates = message->rates;
        for_each_connection(worker, cairn_connection_note_new_rates);
        break;
    }
    cairn_worker_keep_writing(worker);
    free(message);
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

cairn_worker *cairn_worker_create(cairn_service_shared *shared, cairn_error *error)
{
    /* All who post to a worker stop before it does, so it is left with no messages to discard. */
    static const cairn_loop_callbacks callbacks = {
        .name = "cairn-io", .on_message = receive, .on_stop = finish};
    cairn_worker *worker = cairn_allocate(1, sizeof *worker);
    worker->shared = shared;
    if (!(worker->thread = cairn_loop_thread_create(&callbacks, worker, error))) {
        free(worker);
        return NULL;
    }
    for (uint32_t i = 0; i < CAIRN_CHANNELS; i++) {
        cairn_list_init(&worker->channels[i].members);
    }
    cairn_list_init(&worker->prompt_turns);
    cairn_list_init(&worker->bulk_turns);
    uv_idle_init(cairn_loop_thread_loop(worker->thread), &worker->rounds);
    uv_timer_init(cairn_loop_thread_loop(worker->thread), &worker->review);
    worker->rounds.data = worker->review.data = worker;
    uv_timer_start(&worker->review, review, REVIEW_MS, REVIEW_MS);
    return worker;
}

void cairn_worker_destroy(cairn_worker *worker)
{
    if (worker) {
        cairn_loop_thread_destroy(worker->thread);
        cairn_array_free(&worker->connections);
        cairn_index_map_free(&worker->index_of_client);
        free(worker);
    }
}

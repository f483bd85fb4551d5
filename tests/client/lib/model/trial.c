#include "tests/client/lib/model/trial.h"

#include "common/os/clock.h"
#include "proto/stream/frame.h"
#include "tests/support/wait.h"

#include <string.h>

/* Seconds, as in the real server and the real connection. */
#define ACK_WINDOW 1.5
#define AWAY_SECONDS 0.15

/* The viewer's clock starts well away from the server's, and out of step with its ticks. */
#define FIRST_WALL 86400.0071

static void transmit(cairn_trial *trial, cairn_buffer bytes, double now)
{
    const cairn_trial_link *link = &trial->link;
    if (link->pause > 0 && now >= trial->next_pause) {
        trial->blocked_until = now + link->delay + link->pause;
        trial->next_pause = now + link->pause_every * cairn_random_between(&trial->random, .5, 1.5);
    }
    const double jitter = cairn_random_between(&trial->random, -link->jitter, link->jitter);
    const double arrives = fmax(now + fmax(link->delay + jitter, 0), trial->blocked_until);
    trial->blocked_until = arrives;
    trial->unacked_since = fmin(trial->unacked_since, now);
    cairn_array_push(&trial->packets, (struct cairn_trial_packet){arrives, bytes});
}

/* A viewer that has stopped acknowledging is skipped, and later caught up by a full state. */
static void step_and_send(cairn_trial *trial, uint32_t ticks, double now)
{
    if (now >= trial->ack_arrives) {
        trial->unacked_since = trial->ack_arrives = INFINITY;
    }
    const bool has_credit = now - trial->unacked_since < ACK_WINDOW;
    cairn_buffer out = {0};
    cairn_model_world_step(&trial->world, ticks, now, &out);
    trial->needs_full |= !has_credit && out.size > 0;
    if (trial->needs_full) {
        cairn_buffer_clear(&out);
        trial->needs_full = !has_credit || !cairn_model_world_join(&trial->world, &out);
    }
    if (out.size > 0) {
        transmit(trial, out, now);
    } else {
        cairn_buffer_free(&out);
    }
}

static void wake_server(cairn_trial *trial)
{
    const double now = trial->next_wake;
    const double speed = 1 + trial->link.skew;
    const double tick = 1 / trial->world.tick_rate;
    const cairn_dt dt =
        cairn_dt_clamp((now - trial->woke) * speed, fmax(CAIRN_DEFAULT_MAX_DT, 3 * tick));
    trial->woke = now;
    trial->world.dropped_seconds += dt.dropped;
    trial->unacked_since += dt.dropped;
    trial->owed += dt.used;
    const double ticks = floor(trial->owed / tick + 1e-6);
    trial->owed -= ticks * tick;
    const double done = now + ticks * trial->step_cost;
    step_and_send(trial, (uint32_t)ticks, done);
    trial->next_wake = fmax(now + (tick - trial->owed) / speed, done);
}

static void take_frames(cairn_trial *trial, cairn_bytes input, cairn_arrival arrival)
{
    cairn_frame_reader reader = {0};
    cairn_bytes payload;
    cairn_error error;
    while (cairn_frame_next(&reader, &input, SIZE_MAX, &payload, &error) == CAIRN_FRAME_READY) {
        cairn_message message;
        if (!cairn_message_parse(payload, CAIRN_SERVER_MESSAGE_LIMITS, &message, &error) ||
            !cairn_receiver_take(&trial->receiver, &message, payload, arrival, &error)) {
            cairn_test_abort("the viewer refused a message: %s", error.message);
        }
        cairn_message_free(&message);
    }
    cairn_frame_reader_free(&reader);
}

void cairn_trial_poll(cairn_trial *trial)
{
    const cairn_arrival arrival = {trial->wall, trial->wall - trial->polled <= AWAY_SECONDS};
    trial->polled = trial->wall;
    while (trial->packets.count > 0 && trial->packets.items[0].arrives <= trial->wall) {
        cairn_buffer bytes = trial->packets.items[0].bytes;
        memmove(trial->packets.items, trial->packets.items + 1,
                --trial->packets.count * sizeof *trial->packets.items);
        take_frames(trial, cairn_buffer_bytes(&bytes), arrival);
        cairn_buffer_free(&bytes);
        trial->ack_arrives = fmin(trial->ack_arrives, trial->wall + trial->link.delay);
        if (trial->on_state) {
            trial->on_state(trial->context, trial);
        }
    }
}

void cairn_trial_start(cairn_trial *trial)
{
    cairn_model_world_start(&trial->world);
    if (!cairn_receiver_init(&trial->receiver, CAIRN_DEFAULT_MEMORY_LIMIT, true)) {
        cairn_out_of_memory();
    }
    trial->frame_rate = trial->frame_rate > 0 ? trial->frame_rate : 60;
    trial->wall = trial->polled = FIRST_WALL;
    trial->woke = trial->next_wake = floor(FIRST_WALL);
    trial->next_pause = trial->wall + trial->link.pause_every;
    trial->unacked_since = trial->ack_arrives = INFINITY;
    cairn_model_world_set_rate(&trial->world, trial->world.send_rate, trial->woke);
    cairn_buffer out = {0};
    cairn_model_world_welcome(&trial->world, &out);
    cairn_model_world_join(&trial->world, &out);
    transmit(trial, out, trial->woke);
}

void cairn_trial_free(cairn_trial *trial)
{
    for (uint32_t i = 0; i < trial->packets.count; i++) {
        cairn_buffer_free(&trial->packets.items[i].bytes);
    }
    cairn_array_free(&trial->packets);
    cairn_receiver_free(&trial->receiver);
    cairn_model_world_free(&trial->world);
}

void cairn_trial_freeze(cairn_trial *trial, double seconds)
{
    trial->wall += seconds;
    while (trial->next_wake <= trial->wall) {
        wake_server(trial);
    }
}

const cairn_client_frame *cairn_trial_frame(cairn_trial *trial)
{
    cairn_trial_freeze(trial, 1 / trial->frame_rate);
    cairn_trial_poll(trial);
    return cairn_playout_sample(&trial->receiver.playout, trial->wall);
}

void cairn_trial_stall(cairn_trial *trial, double seconds)
{
    trial->next_wake = trial->wall + seconds;
}

void cairn_trial_block(cairn_trial *trial, double seconds)
{
    trial->blocked_until = trial->wall + seconds;
}

void cairn_trial_set_rate(cairn_trial *trial, double send_rate)
{
    cairn_model_world_set_rate(&trial->world, send_rate, trial->woke);
    trial->needs_full = true;
}

double cairn_trial_world_time(const cairn_trial *trial)
{
    const cairn_model_world *world = &trial->world;
    const double since_tick = trial->owed + (trial->wall - trial->woke);
    return (double)world->tick / world->tick_rate +
           (world->paused ? 0 : fmin(since_tick, 1 / world->tick_rate));
}

double cairn_trial_error(const cairn_trial *trial, const cairn_client_frame *frame)
{
    double worst = 0;
    for (size_t i = 0; i < frame->body_count; i++) {
        const cairn_client_body *body = &frame->bodies[i];
        const cairn_position shown = {body->position.x, body->position.y, body->position.z};
        const cairn_model_body truth =
            cairn_model_world_truth(&trial->world, (uint32_t)body->id - 1, frame->time);
        worst = fmax(worst, vec3_length(position_sub(shown, truth.pose.position)));
    }
    return worst;
}

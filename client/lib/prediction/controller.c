#include "client/lib/prediction/controller.h"

#include "client/lib/messages/values.h"

/* Seconds of inputs that are kept: far more than a round trip that can be played on. */
#define HISTORY_SECONDS 3.0

/* Seconds for which the prediction runs on when a report is overdue. */
#define PATIENCE_SECONDS 0.25

/* Seconds of latency that are assumed until it has been measured. */
#define FIRST_LATENCY 0.75

#define LATENCY_GAIN 0.1

/* m/s and m/s²: far beyond the engine's limits, and safe to square. */
#define MAX_MAGNITUDE 1e9f

enum {
    LEAST_HISTORY = 16,
    MOST_HISTORY = 4096,
    USUAL_BUFFER = 2, /* ticks, as is the next */
    USUAL_HOLD = 6,
};

void cairn_controller_predict(cairn_controller *controller, cairn_playout *playout)
{
    controller->playout = playout;
    controller->predictor.obstacles.timeline = &playout->timeline;
    controller->has_input = true;
}

static double read_ticks(const cairn_message *welcome, const char *name, uint64_t ticks,
                         double most)
{
    const msgpack_object *limits = cairn_value_find(&welcome->document.root, "limits");
    cairn_value_to_uint(cairn_value_find(limits, name), &ticks);
    return fmin((double)ticks, most);
}

bool cairn_controller_begin(cairn_controller *controller, const cairn_welcome *welcome,
                            const cairn_message *message)
{
    if (welcome->player[0] == '\0' || !(welcome->features & CAIRN_FEATURE_INPUT)) {
        return true;
    }
    const double capacity =
        fmin(fmax(HISTORY_SECONDS * welcome->tick_rate, LEAST_HISTORY), MOST_HISTORY);
    controller->history = (cairn_input_history){calloc((size_t)capacity, sizeof(cairn_sent_input)),
                                                .capacity = (uint32_t)capacity};
    controller->pacer =
        (cairn_pacer){.tick_rate = welcome->tick_rate,
                      .buffer = read_ticks(message, "input_buffer", USUAL_BUFFER, capacity / 2),
                      .hold = read_ticks(message, "input_hold", USUAL_HOLD, capacity / 2)};
    return controller->history.ring != NULL;
}

void cairn_controller_hold(cairn_controller *controller, cairn_input input)
{
    input.jump |= controller->held.jump;
    controller->held = input;
    controller->has_input = true;
}

static bool check_own(const cairn_controller *controller, const cairn_own *own, cairn_error *error)
{
    const float magnitude =
        vec3_length(own->velocity) + vec3_length(own->ground_velocity) + vec3_length(own->gravity);
    return (own->inputs.seq <= controller->history.newest && magnitude <= MAX_MAGNITUDE &&
            vec3_length(own->ground_normal) < 2 && cairn_pose_is_plausible(&own->pose) &&
            (own->ground == CAIRN_NO_ID || cairn_pose_is_plausible(&own->ground_pose))) ||
           cairn_fail(error, CAIRN_ERROR_BAD_REQUEST,
                      "own: it has an absurd state, or answers an input that was not sent");
}

/* A report that shows no progress comes from a server that has stopped taking the inputs. */
static void note_progress(cairn_controller *controller, cairn_input_progress progress, double now)
{
    const cairn_input_progress before = controller->own.inputs;
    const cairn_sent_input *applied = cairn_input_history_find(&controller->history, progress.seq);
    const uint64_t through = progress.seq + progress.repeats;
    if (!applied || through <= before.seq + before.repeats) {
        return;
    }
    const cairn_sent_input *newest = cairn_input_history_find(
        &controller->history, (uint64_t)((int64_t)through + progress.buffered));
    if (newest) {
        cairn_pacer_note(&controller->pacer, progress.buffered, newest->gained, now);
    }
    cairn_play_figures *figures = &controller->figures;
    figures->late_ticks += progress.repeats - (progress.seq == before.seq ? before.repeats : 0);
    if (progress.seq > before.seq) {
        const double gain = figures->acknowledged++ > 0 ? LATENCY_GAIN : 1;
        figures->latency = now - applied->wall;
        figures->mean_latency += gain * (figures->latency - figures->mean_latency);
    }
}

cairn_controller_status cairn_controller_take(cairn_controller *controller,
                                              const cairn_message *message, double now,
                                              cairn_error *error)
{
    cairn_reply reply;
    if (message->type == CAIRN_MESSAGE_REPLY && controller->playout &&
        cairn_reply_read(message, &reply, error) &&
        cairn_exact_poses_take(&controller->predictor.obstacles.exact, &reply)) {
        return CAIRN_CONTROLLER_TAKEN;
    }
    if (message->type != CAIRN_MESSAGE_OWN) {
        return CAIRN_CONTROLLER_PASSED;
    }
    cairn_own own;
    if (!cairn_own_read(message, &own, error) || !check_own(controller, &own, error)) {
        return CAIRN_CONTROLLER_BAD_MESSAGE;
    }
    note_progress(controller, own.inputs, now);
    controller->own = own;
    controller->has_own = true;
    cairn_predictor_note(&controller->predictor, &own);
    return CAIRN_CONTROLLER_TAKEN;
}

static void send_inputs(cairn_controller *controller, double now, double time_scale,
                        cairn_buffer *out)
{
    for (uint32_t due = cairn_pacer_advance(&controller->pacer, now, time_scale); due > 0; due--) {
        const cairn_sent_input sent = {controller->held, now, controller->pacer.gained};
        cairn_input_write(out, cairn_input_history_add(&controller->history, sent));
        controller->held.jump = false;
        controller->figures.inputs++;
    }
}

/* The ticks from the input that a report answers until the next report is overdue. */
static uint32_t horizon_of(const cairn_controller *controller)
{
    const cairn_play_figures *figures = &controller->figures;
    const double latency = figures->acknowledged > 0 ? figures->mean_latency : FIRST_LATENCY;
    const double interval = 1 / controller->playout->state_rate;
    return (uint32_t)(fmin(latency + interval + PATIENCE_SECONDS, HISTORY_SECONDS) *
                      controller->pacer.tick_rate);
}

static void predict(cairn_controller *controller, cairn_buffer *out)
{
    cairn_predictor *predictor = &controller->predictor;
    predictor->horizon = horizon_of(controller);
    const cairn_correction correction =
        cairn_predictor_update(predictor, &controller->history, controller->pacer.phase);
    cairn_obstacles_request_poses(&predictor->obstacles, out);
    cairn_smoother_note(&controller->smoother, &correction);
    if (correction.has_happened && !correction.is_cut) {
        cairn_play_figures *figures = &controller->figures;
        figures->replays++;
        figures->corrections += correction.distance > CAIRN_NOTICEABLE_CORRECTION;
        figures->correction = correction.distance;
        figures->largest_correction = fmax(figures->largest_correction, correction.distance);
    }
}

static bool is_sending(const cairn_controller *controller)
{
    return controller->history.ring && controller->has_input;
}

bool cairn_controller_update(cairn_controller *controller, double now, double time_scale,
                             cairn_buffer *out)
{
    if (!is_sending(controller)) {
        return true;
    }
    send_inputs(controller, now, time_scale, out);
    if (controller->playout && controller->playout->state_rate > 0) {
        predict(controller, out);
    }
    return !out->failed && !controller->predictor.obstacles.out_of_memory;
}

double cairn_controller_wait(const cairn_controller *controller, double now)
{
    return is_sending(controller) ? cairn_pacer_wait(&controller->pacer, now) : INFINITY;
}

/* A body at rest gets no further state, which would put it right. */
static void release_drawn(cairn_controller *controller)
{
    cairn_playout *playout = controller->playout;
    const cairn_client_body *body = cairn_playout_find(playout, controller->drawn);
    const cairn_known_body *known =
        cairn_client_replica_find(&playout->timeline.replica, controller->drawn);
    if (body && known && !body->changed) {
        cairn_display_override(&playout->display, body, known->pose, true);
    }
    controller->drawn = CAIRN_NO_ID;
}

void cairn_controller_draw(cairn_controller *controller)
{
    cairn_playout *playout = controller->playout;
    const cairn_predictor *predictor = &controller->predictor;
    const bool predicts =
        predictor->is_active && playout->display.frame.epoch == predictor->base.epoch;
    const cairn_client_body *body =
        predicts ? cairn_playout_find(playout, predictor->base.body) : NULL;
    if (controller->drawn != CAIRN_NO_ID && (!body || body->id != controller->drawn)) {
        release_drawn(controller);
    }
    if (!body) {
        return;
    }
    const cairn_prediction prediction = cairn_predictor_at(predictor, controller->pacer.phase);
    const cairn_client_body *platform = cairn_playout_find(playout, prediction.platform);
    const cairn_pose platform_pose = platform ? cairn_pose_of_body(platform) : (cairn_pose){0};
    const cairn_drawn_pose drawn =
        cairn_smoother_draw(&controller->smoother, &prediction, platform ? &platform_pose : NULL,
                            playout->display.frame.wall);
    cairn_display_override(&playout->display, body, drawn.pose, drawn.is_cut);
    controller->drawn = body->id;
}

void cairn_controller_end(cairn_controller *controller)
{
    free(controller->history.ring);
    cairn_predictor_free(&controller->predictor);
    controller->history = (cairn_input_history){0};
    controller->own = (cairn_own){0};
    controller->has_own = controller->held.jump = false;
}

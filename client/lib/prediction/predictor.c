#include "client/lib/prediction/predictor.h"

#include "client/lib/replica/curve.h"
#include "client/lib/replica/definition.h"

/* Hz. At fewer ticks, one step of the mover would be many. */
#define LEAST_TICK_RATE 1.0

/* Metres. A shorter step does not count toward the horizon, so a stand uses none of it. */
#define LEAST_MOVE 1e-3f

void cairn_predictor_note(cairn_predictor *predictor, const cairn_own *own)
{
    predictor->report = *own;
    predictor->has_report = true;
}

/* NULL unless the newest state has the report's body, as a character. */
static const cairn_client_collider *find_character(cairn_obstacles *obstacles, const cairn_own *own)
{
    const cairn_timeline *timeline = obstacles->timeline;
    const cairn_known_body *body = cairn_client_replica_find(&timeline->replica, own->body);
    if (!body || timeline->damaged || timeline->interrupted ||
        timeline->timebase.epoch != own->epoch || timeline->timebase.tick_rate < LEAST_TICK_RATE) {
        return NULL;
    }
    const cairn_client_collider *collider = cairn_definition_collider(body->definition);
    obstacles->out_of_memory |= !collider;
    return collider && collider->walks ? collider : NULL;
}

static void find_platform(cairn_predictor *predictor)
{
    const cairn_id ground = predictor->state.ground;
    predictor->obstacles.time = predictor->time;
    predictor->platform =
        cairn_obstacles_trajectory(&predictor->obstacles, ground, &predictor->platform_path)
            ? ground
            : CAIRN_NO_ID;
}

/* The server stops a body when the inputs turn to another. */
static cairn_character_input input_for_body(const cairn_predictor *predictor,
                                            const cairn_input *input)
{
    if (input->body != predictor->named && input->body != predictor->base.body) {
        return (cairn_character_input){0};
    }
    return (cairn_character_input){input->direction, input->facing, input->has_facing, input->jump};
}

static void step(cairn_predictor *predictor, const cairn_input *input)
{
    cairn_obstacles *obstacles = &predictor->obstacles;
    const cairn_timeline *timeline = obstacles->timeline;
    predictor->earlier_pose = predictor->state.pose;
    predictor->earlier_time = predictor->time;
    if (timeline->replica.newest.paused || predictor->moves >= predictor->horizon) {
        return;
    }
    const double dt = 1 / timeline->timebase.tick_rate;
    const cairn_capsule_mover mover = {obstacles->own->shape, obstacles->own->character,
                                       predictor->base.gravity, cairn_obstacles_find, obstacles};
    obstacles->time = predictor->time += dt;
    cairn_mover_step(&mover, &predictor->state, input_for_body(predictor, input), dt);
    const cairn_vec3 shift =
        position_sub(predictor->state.pose.position, predictor->earlier_pose.position);
    predictor->moves += vec3_length(shift) >= LEAST_MOVE;
}

static void catch_up(cairn_predictor *predictor, const cairn_input_history *history)
{
    const uint64_t oldest = cairn_input_history_oldest(history);
    const uint64_t first = predictor->seq < oldest ? oldest : predictor->seq + 1;
    for (uint64_t seq = first; seq <= history->newest && predictor->is_active; seq++) {
        step(predictor, &cairn_input_history_find(history, seq)->input);
        predictor->seq = seq;
        predictor->is_active = cairn_pose_is_plausible(&predictor->state.pose);
    }
    if (first <= history->newest) {
        find_platform(predictor);
    }
}

static bool steer_with(cairn_predictor *predictor, const cairn_own *own)
{
    const cairn_client_collider *character = find_character(&predictor->obstacles, own);
    if (character) {
        predictor->obstacles.self = own->body;
        predictor->obstacles.own = character;
        predictor->walking_speed = character->character.speed;
    }
    return character != NULL;
}

static void restart(cairn_predictor *predictor, const cairn_input_history *history)
{
    const cairn_own *own = &predictor->report;
    const cairn_sent_input *applied = cairn_input_history_find(history, own->inputs.seq);
    cairn_obstacles_note_own(&predictor->obstacles, own);
    predictor->base = *own;
    predictor->has_report = false;
    predictor->is_active = true;
    predictor->named = applied ? applied->input.body : CAIRN_NO_ID;
    predictor->seq = own->inputs.seq + own->inputs.repeats;
    predictor->state = (cairn_character_state){own->pose, own->velocity, own->ground_velocity,
                                               own->ground_normal, own->ground};
    predictor->earlier_pose = own->pose;
    predictor->time = predictor->earlier_time =
        (double)own->tick / predictor->obstacles.timeline->timebase.tick_rate;
    predictor->moves = 0;
    find_platform(predictor);
    catch_up(predictor, history);
}

cairn_position cairn_prediction_on(const cairn_prediction *prediction, cairn_pose platform)
{
    const cairn_vec3 local =
        quat_unrotate(prediction->platform_pose.rotation,
                      position_sub(prediction->pose.position, prediction->platform_pose.position));
    return position_add(platform.position, quat_rotate(platform.rotation, local));
}

/* For a rider, it is measured on the platform, as it is drawn. */
static cairn_vec3 difference(cairn_prediction before, cairn_prediction after)
{
    const bool rides = after.platform != CAIRN_NO_ID && after.platform == before.platform;
    return position_sub(rides ? cairn_prediction_on(&before, after.platform_pose)
                              : before.pose.position,
                        after.pose.position);
}

static cairn_correction reconcile(cairn_predictor *predictor, const cairn_input_history *history,
                                  double phase)
{
    const cairn_own *base = &predictor->base;
    const cairn_own *report = &predictor->report;
    if (!predictor->is_active || base->body != report->body || base->epoch != report->epoch ||
        base->teleports != report->teleports) {
        restart(predictor, history);
        return (cairn_correction){.has_happened = true, .is_cut = true};
    }
    const cairn_prediction shown = cairn_predictor_at(predictor, phase);
    const cairn_prediction result = cairn_predictor_at(predictor, 1);
    restart(predictor, history);
    if (!predictor->is_active) {
        return (cairn_correction){0};
    }
    return (cairn_correction){.has_happened = true,
                              .distance =
                                  vec3_length(difference(result, cairn_predictor_at(predictor, 1))),
                              .shift = difference(shown, cairn_predictor_at(predictor, phase))};
}

cairn_correction cairn_predictor_update(cairn_predictor *predictor,
                                        const cairn_input_history *history, double phase)
{
    predictor->is_active = predictor->is_active && steer_with(predictor, &predictor->base);
    if (predictor->is_active) {
        catch_up(predictor, history);
    }
    return predictor->has_report && steer_with(predictor, &predictor->report)
               ? reconcile(predictor, history, phase)
               : (cairn_correction){0};
}

cairn_prediction cairn_predictor_at(const cairn_predictor *predictor, double phase)
{
    cairn_curve curve;
    cairn_curve_set(&curve, &predictor->earlier_pose, &predictor->state.pose, (cairn_vec3){0},
                    (cairn_vec3){0});
    const double time =
        predictor->earlier_time + phase * (predictor->time - predictor->earlier_time);
    return (cairn_prediction){
        .pose = {cairn_curve_position(&curve, (float)phase, 0),
                 cairn_curve_rotation(&curve, (float)phase)},
        .is_airborne = predictor->state.ground == CAIRN_NO_ID,
        .platform = predictor->platform,
        .platform_pose = cairn_trajectory_pose(&predictor->platform_path, time),
        .speed = cairn_max(predictor->walking_speed, vec3_length(predictor->state.velocity))};
}

void cairn_predictor_free(cairn_predictor *predictor)
{
    cairn_obstacles_free(&predictor->obstacles);
    *predictor = (cairn_predictor){.obstacles = predictor->obstacles};
}

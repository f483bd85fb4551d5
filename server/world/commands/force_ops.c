/* Commands that push and pull one dynamic body. */
#include "server/world/commands/command.h"

#include "server/world/stage/checked.h"
#include "server/world/state.h"

/* A force outlasts its client, so it must end by itself. */
#define MAX_FORCE_SECONDS 86400.0

#define DEFAULT_GRAB_SPRING ((cairn_joint_spring){.frequency = 5, .damping = 1})

/* A client's force or grab on a body is found by walking them all. */
static bool pay_for_search(cairn_call *call)
{
    enum {
        FORCES_PER_WORK = 256
    };
    const cairn_stage *stage = call->world->stage;
    const uint64_t count = stage->pushes.count + stage->grabs.count + call->draft.added_forces;
    return cairn_budget_spend(&call->budget, count / FORCES_PER_WORK, "body", call->error);
}

/* ---- impulse ---- */

typedef struct kick {
    cairn_reference body;
    cairn_vec3 impulse;
    cairn_position point;
    bool has_point;
    cairn_id id;              /* noted by the check */
    cairn_body_state outcome; /* likewise */
} kick;

static bool read_impulse(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    kick *push = arguments;
    (void)reading;
    push->has_point = cairn_field(in, "point") != NULL;
    return cairn_read_reference(in, "body", &push->body) &&
           cairn_read_vector(in, "impulse", &push->impulse) &&
           cairn_read_point(in, "point", &push->point);
}

static bool check_impulse(void *arguments, cairn_call *call)
{
    kick *push = arguments;
    cairn_draft_body *body = cairn_call_find_dynamic(call, push->body);
    if (!body) {
        return false;
    }
    cairn_body_def *def = &body->record.def;
    def->state.asleep = false;
    if (!cairn_body_def_apply_impulse(def, push->impulse, push->has_point ? &push->point : NULL,
                                      call->error)) {
        return false;
    }
    push->id = def->properties.tag;
    push->outcome = def->state;
    return true;
}

static void perform_impulse(void *arguments, cairn_call *call)
{
    const kick *push = arguments;
    cairn_physics *physics = call->world->stage->physics;
    const cairn_body_handle body = cairn_stage_handle_of(call->world->stage, push->id);
    /* A draft does not foresee an explosion earlier in the batch. If the two together are too fast,
     * the impulse alone counts. */
    cairn_was_checked(cairn_body_apply_impulse(physics, body, push->impulse,
                                               push->has_point ? &push->point : NULL,
                                               call->error) ||
                          cairn_body_set_velocity(physics, body, push->outcome.velocity,
                                                  push->outcome.angular_velocity, call->error),
                      call->error);
}

/* ---- force ---- */

typedef struct shove {
    cairn_reference body;
    cairn_push push; /* its ids are noted by the check */
} shove;

static bool read_force(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    shove *force = arguments;
    (void)reading;
    return cairn_read_reference(in, "body", &force->body) &&
           cairn_read_vector(in, "force", &force->push.force) &&
           cairn_read_vector(in, "torque", &force->push.torque) &&
           cairn_read_real(in, "seconds", 0, MAX_FORCE_SECONDS, &force->push.seconds) &&
           (force->push.seconds == 0 || cairn_fields_need_either(in, "force", "torque")) &&
           cairn_force_check(force->push.force, force->push.torque, in.error);
}

static bool check_force(void *arguments, cairn_call *call)
{
    shove *force = arguments;
    const cairn_draft_body *body = cairn_call_find_dynamic(call, force->body);
    if (!body || !pay_for_search(call)) {
        return false;
    }
    force->push.client = call->client;
    force->push.body = body->record.def.properties.tag;
    return cairn_stage_find_push(call->world->stage, call->client, force->push.body) ||
           cairn_draft_add_force(&call->draft, call->error);
}

static void perform_force(void *arguments, cairn_call *call)
{
    cairn_stage_set_push(call->world->stage, ((const shove *)arguments)->push);
}

/* ---- grab, drag and release ---- */

typedef struct hold {
    cairn_reference body;
    cairn_position point, target;
    bool has_body, has_point, has_target;
    cairn_joint_def def; /* its frames are noted by the check */
    cairn_id id;         /* likewise */
} hold;

static bool read_hold(void *arguments, cairn_fields in, const cairn_reading *reading)
{
    hold *grab = arguments;
    (void)reading;
    grab->has_body = cairn_field(in, "body") != NULL;
    grab->has_point = cairn_field(in, "point") != NULL;
    grab->has_target = cairn_field(in, "target") != NULL;
    grab->def = (cairn_joint_def){.type = CAIRN_JOINT_GRAB, .spring = DEFAULT_GRAB_SPRING};
    double frequency = grab->def.spring.frequency;
    const bool read =
        cairn_read_reference(in, "body", &grab->body) &&
        cairn_read_point(in, "point", &grab->point) &&
        cairn_read_point(in, "target", &grab->target) &&
        cairn_read_real(in, "frequency", 0.01, CAIRN_MAX_SPRING_FREQUENCY, &frequency) &&
        cairn_read_positive(in, "max_force", &grab->def.motor.max_force);
    grab->def.spring.frequency = (float)frequency;
    return read;
}

/* A viewer picks from a picture that is a little old, so its point may have missed a fast body. One
 * that is out of the body's reach is drawn in, rather than made a long lever. */
static cairn_position grab_point(const hold *grab, const cairn_body_def *body)
{
    const cairn_shape_measures *measures = cairn_shape_measure(body->properties.shape);
    const cairn_pose pose = body->state.pose;
    const cairn_position center =
        position_add(pose.position, quat_rotate(pose.rotation, measures->center));
    if (!grab->has_point) {
        return center;
    }
    const cairn_vec3 offset = position_sub(grab->point, center);
    const float distance = vec3_length(offset);
    return distance <= measures->outer_radius
               ? grab->point
               : position_add(center, vec3_scale(offset, measures->outer_radius / distance));
}

/* Its place in the draft's `held`, or CAIRN_NO_INDEX. */
static uint32_t place_held(const cairn_draft *draft, cairn_id body)
{
    for (uint32_t i = 0; i < draft->held.count; i++) {
        if (draft->held.items[i] == body) {
            return i;
        }
    }
    return CAIRN_NO_INDEX;
}

static bool list_held(cairn_call *call)
{
    enum {
        HELD_PER_WORK = 64
    };
    cairn_draft_list_held(&call->draft, call->client);
    return pay_for_search(call) &&
           cairn_budget_spend(&call->budget, call->draft.held.count / HELD_PER_WORK, "body",
                              call->error);
}

static bool check_grab(void *arguments, cairn_call *call)
{
    hold *grab = arguments;
    const cairn_draft_body *body = cairn_call_find_dynamic(call, grab->body);
    if (!body || !list_held(call)) {
        return false;
    }
    const cairn_body_def *def = &body->record.def;
    const cairn_position point = grab_point(grab, def);
    grab->id = def->properties.tag;
    if (!cairn_joint_make_frames(&def->state.pose, NULL, point,
                                 grab->has_target ? grab->target : point, (cairn_vec3){1, 0, 0},
                                 &grab->def.frames, call->error) ||
        !cairn_joint_check(&grab->def, call->error)) {
        return false;
    }
    if (place_held(&call->draft, grab->id) != CAIRN_NO_INDEX) {
        return true;
    }
    cairn_array_push(&call->draft.held, grab->id);
    return cairn_draft_add_force(&call->draft, call->error);
}

static void perform_grab(void *arguments, cairn_call *call)
{
    const hold *grab = arguments;
    cairn_sessions_open(&call->world->sessions, call->client);
    cairn_stage_grab(call->world->stage, call->client, grab->id, grab->def);
}

static bool find_held(hold *grab, cairn_call *call)
{
    const cairn_draft_body *body =
        cairn_draft_find_body(&call->draft, "body", grab->body, call->error);
    if (!body) {
        return false;
    }
    grab->id = body->record.def.properties.tag;
    return place_held(&call->draft, grab->id) != CAIRN_NO_INDEX ||
           cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND, "body: this client does not hold it");
}

static bool check_drag(void *arguments, cairn_call *call)
{
    hold *grab = arguments;
    if (!list_held(call)) {
        return false;
    }
    if (grab->has_body) {
        return find_held(grab, call);
    }
    if (call->draft.held.count == 0) {
        return cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND, ": this client holds no body");
    }
    grab->id = call->draft.held.items[0];
    return call->draft.held.count == 1 ||
           cairn_refuse(call->error, "body: missing, and this client holds %u bodies",
                        call->draft.held.count);
}

static void perform_drag(void *arguments, cairn_call *call)
{
    const hold *grab = arguments;
    cairn_stage_drag(call->world->stage, call->client, grab->id, grab->target);
}

static bool check_release(void *arguments, cairn_call *call)
{
    hold *grab = arguments;
    if (!list_held(call) || (grab->has_body && !find_held(grab, call))) {
        return false;
    }
    if (grab->has_body) {
        const uint32_t place = place_held(&call->draft, grab->id);
        cairn_array_swap_remove(&call->draft.held, place);
    } else {
        call->draft.held.count = 0;
    }
    return true;
}

static void perform_release(void *arguments, cairn_call *call)
{
    cairn_stage_release(call->world->stage, call->client, ((const hold *)arguments)->id);
}

const cairn_op CAIRN_FORCE_OPS[] = {
    {"impulse", "body impulse", "point", .size = sizeof(kick), .read = read_impulse,
     .check = check_impulse, .perform = perform_impulse},
    {"force", "body seconds", "force torque", .size = sizeof(shove), .read = read_force,
     .check = check_force, .perform = perform_force},
    {"grab", "body", "point target frequency max_force", .size = sizeof(hold), .read = read_hold,
     .check = check_grab, .perform = perform_grab},
    {"drag", "target", "body", .size = sizeof(hold), .read = read_hold, .check = check_drag,
     .perform = perform_drag},
    {"release", NULL, "body", .size = sizeof(hold), .read = read_hold, .check = check_release,
     .perform = perform_release},
    {0},
};

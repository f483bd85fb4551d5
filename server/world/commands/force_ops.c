/* Commands that push and pull one dynamic body. */
#include "server/world/commands/command.h"

#include "server/world/simulation/checked.h"
#include "server/world/state.h"

#define DEFAULT_GRAB_SPRING ((cairn_joint_spring){.frequency = 5, .damping = 1})

/* A client's force or grab on a body is found by walking them all. */
static bool charge_search(cairn_call *call)
{
    enum {
        FORCES_PER_WORK = 256
    };
    const cairn_simulation *sim = call->world->sim;
    const uint64_t count = sim->forces.count + sim->grabs.count + call->txn.added_forces;
    return cairn_budget_spend(&call->budget, count / FORCES_PER_WORK, "body", call->error);
}

static cairn_transaction_body *find_dynamic(cairn_call *call, cairn_reference reference)
{
    cairn_transaction_body *body =
        cairn_transaction_find_body(&call->txn, "body", reference, call->error);
    if (body && body->record.def.properties.type != CAIRN_BODY_DYNAMIC) {
        cairn_error_set(call->error, CAIRN_ERROR_BAD_REQUEST, "body: must be dynamic, not %s",
                        CAIRN_BODY_TYPE_NAMES[body->record.def.properties.type]);
        return NULL;
    }
    return body;
}

/* ---- impulse ---- */

typedef struct impulse_args {
    cairn_reference body;
    cairn_vec3 impulse;
    cairn_position point;
    bool has_point;
    cairn_id id;              /* noted by the check */
    cairn_body_state outcome; /* likewise */
} impulse_args;

static bool read_impulse(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    impulse_args *args = arguments;
    (void)context;
    args->has_point = cairn_field(in, "point") != NULL;
    return cairn_read_reference(in, "body", &args->body) &&
           cairn_read_vector(in, "impulse", &args->impulse) &&
           cairn_read_point(in, "point", &args->point);
}

static bool check_impulse(void *arguments, cairn_call *call)
{
    impulse_args *args = arguments;
    cairn_transaction_body *body = find_dynamic(call, args->body);
    if (!body) {
        return false;
    }
    cairn_body_def *def = &body->record.def;
    def->state.asleep = false;
    if (!cairn_body_def_apply_impulse(def, args->impulse, args->has_point ? &args->point : NULL,
                                      call->error)) {
        return false;
    }
    args->id = def->properties.tag;
    args->outcome = def->state;
    return true;
}

static void perform_impulse(void *arguments, cairn_call *call)
{
    const impulse_args *args = arguments;
    cairn_physics *physics = call->world->sim->physics;
    const cairn_body_handle body = cairn_simulation_handle_of(call->world->sim, args->id);
    /* A transaction does not foresee an explosion earlier in the batch. If the two together are too
     * fast, the impulse alone counts. */
    cairn_was_checked(cairn_body_apply_impulse(physics, body, args->impulse,
                                               args->has_point ? &args->point : NULL,
                                               call->error) ||
                          cairn_body_set_velocity(physics, body, args->outcome.velocity,
                                                  args->outcome.angular_velocity, call->error),
                      call->error);
}

/* ---- force ---- */

typedef struct force_args {
    cairn_reference body;
    cairn_position point;
    cairn_timed_force force; /* its ids and its point are noted by the check */
} force_args;

static bool read_force(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    force_args *args = arguments;
    (void)context;
    args->force.has_point = cairn_field(in, "point") != NULL;
    return cairn_read_reference(in, "body", &args->body) &&
           cairn_read_point(in, "point", &args->point) &&
           cairn_read_vector(in, "force", &args->force.force) &&
           cairn_read_vector(in, "torque", &args->force.torque) &&
           cairn_read_real(in, "seconds", 0, CAIRN_MAX_COMMAND_SECONDS, &args->force.seconds) &&
           (args->force.seconds == 0 || cairn_fields_need_either(in, "force", "torque")) &&
           cairn_force_check(args->force.force, args->force.torque, in.error);
}

static bool fix_point_to_body(force_args *args, const cairn_body_def *body, cairn_error *error)
{
    const cairn_pose pose = body->state.pose;
    cairn_timed_force *timed = &args->force;
    timed->point = quat_unrotate(pose.rotation, position_sub(args->point, pose.position));
    const cairn_vec3 arm = vec3_sub(timed->point, cairn_body_local_center(&body->properties));
    return vec3_length(arm) * vec3_length(timed->force) + vec3_length(timed->torque) <=
               CAIRN_MAX_FORCE ||
           cairn_refuse(error, "point: gives this force a torque of over %g N·m", CAIRN_MAX_FORCE);
}

static bool check_force(void *arguments, cairn_call *call)
{
    force_args *args = arguments;
    const cairn_transaction_body *body = find_dynamic(call, args->body);
    if (!body || !charge_search(call) ||
        (args->force.has_point && !fix_point_to_body(args, &body->record.def, call->error))) {
        return false;
    }
    args->force.client = call->client;
    args->force.body = body->record.def.properties.tag;
    return cairn_simulation_find_force(call->world->sim, call->client, args->force.body) ||
           cairn_transaction_add_force(&call->txn, call->error);
}

static void perform_force(void *arguments, cairn_call *call)
{
    cairn_simulation_set_force(call->world->sim, ((const force_args *)arguments)->force);
}

/* ---- grab, drag and release ---- */

typedef struct grab_args {
    cairn_reference body;
    cairn_position point, target;
    bool has_body, has_point, has_target;
    cairn_joint_def def; /* its frames are noted by the check */
    cairn_id id;         /* likewise */
} grab_args;

static bool read_grab(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    grab_args *grab = arguments;
    (void)context;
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

/* A viewer picks from a delayed picture, so its point may have missed a fast body. A point outside
 * the bounding sphere is moved onto it, or it would act as a long lever. */
static cairn_position grab_point(const grab_args *grab, const cairn_body_def *body)
{
    const cairn_shape_measures *measures = cairn_shape_measure(body->properties.shape);
    const cairn_pose pose = body->state.pose;
    if (!grab->has_point) {
        return position_add(pose.position,
                            quat_rotate(pose.rotation, cairn_body_local_center(&body->properties)));
    }
    const cairn_position center =
        position_add(pose.position, quat_rotate(pose.rotation, measures->center));
    const cairn_vec3 offset = position_sub(grab->point, center);
    const float distance = vec3_length(offset);
    return distance <= measures->outer_radius
               ? grab->point
               : position_add(center, vec3_scale(offset, measures->outer_radius / distance));
}

/* Its place in the transaction's `held`, or CAIRN_NO_INDEX. */
static uint32_t place_held(const cairn_transaction *txn, cairn_id body)
{
    for (uint32_t i = 0; i < txn->held.count; i++) {
        if (txn->held.items[i] == body) {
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
    cairn_transaction_list_held(&call->txn, call->client);
    return charge_search(call) &&
           cairn_budget_spend(&call->budget, call->txn.held.count / HELD_PER_WORK, "body",
                              call->error);
}

static bool check_grab(void *arguments, cairn_call *call)
{
    grab_args *grab = arguments;
    const cairn_transaction_body *body = find_dynamic(call, grab->body);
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
    if (place_held(&call->txn, grab->id) != CAIRN_NO_INDEX) {
        return true;
    }
    cairn_array_push(&call->txn.held, grab->id);
    return cairn_transaction_add_force(&call->txn, call->error);
}

static void perform_grab(void *arguments, cairn_call *call)
{
    const grab_args *grab = arguments;
    cairn_world_clients_open(&call->world->clients, call->client);
    cairn_simulation_grab(call->world->sim, call->client, grab->id, grab->def);
}

static bool find_held(grab_args *grab, cairn_call *call)
{
    const cairn_transaction_body *body =
        cairn_transaction_find_body(&call->txn, "body", grab->body, call->error);
    if (!body) {
        return false;
    }
    grab->id = body->record.def.properties.tag;
    return place_held(&call->txn, grab->id) != CAIRN_NO_INDEX ||
           cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND, "body: this client does not hold it");
}

static bool check_drag(void *arguments, cairn_call *call)
{
    grab_args *grab = arguments;
    if (!list_held(call)) {
        return false;
    }
    if (grab->has_body) {
        return find_held(grab, call);
    }
    if (call->txn.held.count == 0) {
        return cairn_fail(call->error, CAIRN_ERROR_NOT_FOUND, ": this client holds no body");
    }
    if (call->txn.held.count > 1) {
        return cairn_refuse(call->error, "body: missing, and this client holds %u bodies",
                            call->txn.held.count);
    }
    grab->body.id = call->txn.held.items[0];
    return find_held(grab, call);
}

static void perform_drag(void *arguments, cairn_call *call)
{
    const grab_args *grab = arguments;
    cairn_simulation_drag(call->world->sim, call->client, grab->id, grab->target);
}

static bool check_release(void *arguments, cairn_call *call)
{
    grab_args *grab = arguments;
    if (!list_held(call) || (grab->has_body && !find_held(grab, call))) {
        return false;
    }
    if (grab->has_body) {
        const uint32_t place = place_held(&call->txn, grab->id);
        cairn_array_swap_remove(&call->txn.held, place);
    } else {
        call->txn.held.count = 0;
    }
    return true;
}

static void perform_release(void *arguments, cairn_call *call)
{
    cairn_simulation_release(call->world->sim, call->client, ((const grab_args *)arguments)->id);
}

const cairn_op CAIRN_FORCE_OPS[] = {
    {"impulse", "body impulse", "point", .size = sizeof(impulse_args), .read = read_impulse,
     .check = check_impulse, .perform = perform_impulse},
    {"force", "body seconds", "force torque point", .size = sizeof(force_args), .read = read_force,
     .check = check_force, .perform = perform_force},
    {"grab", "body", "point target frequency max_force", .size = sizeof(grab_args),
     .read = read_grab, .check = check_grab, .perform = perform_grab},
    {"drag", "target", "body", .size = sizeof(grab_args), .read = read_grab, .check = check_drag,
     .perform = perform_drag},
    {"release", NULL, "body", .size = sizeof(grab_args), .read = read_grab, .check = check_release,
     .perform = perform_release},
    {0},
};

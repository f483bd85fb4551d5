/* Reads the bodies, joints, forces and schedule that capture.c writes. A checksum shows only that a
 * file is as it was written, so everything is checked again. */
#include "server/world/checkpoint/restore.h"

typedef struct restore_context {
    cairn_world *world;
    cairn_fields in;
    cairn_restored_clients clients;
    cairn_simulation *sim;                       /* owned, until it is installed */
    cairn_script_schedule schedule;              /* likewise */
    CAIRN_ARRAY(cairn_shared_shape *) shapes;    /* owned */
    CAIRN_ARRAY(cairn_metadata *) metadata_list; /* owned */
    CAIRN_ARRAY(cairn_identity) identities;
    cairn_index_map identities_by_id;
    cairn_index_map joint_handles_by_id;  /* into `joint_handles` */
    cairn_index_map grab_handles_by_slot; /* likewise; the key is slot + 1, since 0 is no key */
    CAIRN_ARRAY(cairn_joint_handle) joint_handles;
} restore_context;

static bool refuse_inconsistent(const restore_context *job, const char *key)
{
    return cairn_refuse(job->in.error, "%s: do not fit the rest", key);
}

static bool item_below(const msgpack_object *list, uint32_t index, uint64_t bound, uint64_t *item)
{
    return cairn_value_to_uint(cairn_value_at(list, index), item) && *item < bound;
}

static bool restore_metadata(restore_context *job, cairn_fields in,
                             const cairn_parse_context *context)
{
    uint64_t shape = 0;
    if (!cairn_fields_check(in,
                            (cairn_keys){"form", "name owner layers color data transient", NULL}) ||
        !cairn_read_whole(in, "form", 0, UINT32_MAX, &shape) ||
        (shape >= job->shapes.count && !refuse_inconsistent(job, "forms"))) {
        return false;
    }
    cairn_metadata *metadata = cairn_metadata_read(in, context);
    if (metadata) {
        metadata->shape = cairn_shared_shape_retain(job->shapes.items[shape]);
        cairn_array_push(&job->metadata_list, metadata);
    }
    return metadata != NULL;
}

static bool restore_metadata_list(restore_context *job)
{
    cairn_work_budget budget = CAIRN_UNLIMITED_BUDGET;
    const cairn_parse_context context = {&job->world->config.limits, &job->world->shape_cache, NULL,
                                         &budget, .from_client = false};
    const cairn_fields shapes = cairn_fields_at(job->in, "forms");
    const cairn_fields metadata_list = cairn_fields_at(job->in, "labels");
    for (uint32_t i = 0; i < cairn_value_length(shapes.map); i++) {
        cairn_shared_shape *shape = cairn_shared_shape_read(cairn_fields_item(shapes, i), &context);
        if (!shape) {
            return cairn_fault_within(shapes.error, "forms[%u]", i);
        }
        cairn_array_push(&job->shapes, shape);
    }
    for (uint32_t i = 0; i < cairn_value_length(metadata_list.map); i++) {
        if (!restore_metadata(job, cairn_fields_item(metadata_list, i), &context)) {
            return cairn_fault_within(metadata_list.error, "labels[%u]", i);
        }
    }
    return true;
}

static bool restore_identities(restore_context *job)
{
    const msgpack_object *list = cairn_field(job->in, "bodies");
    for (uint32_t i = 0; i < cairn_value_length(list); i += 3) {
        uint64_t id = 0;
        uint64_t metadata = 0;
        uint64_t number = 0;
        if (!item_below(list, i, CAIRN_MAX_COUNTER, &id) || id == CAIRN_NO_ID ||
            !item_below(list, i + 1, job->metadata_list.count, &metadata) ||
            !item_below(list, i + 2, (uint64_t)UINT32_MAX + 1, &number)) {
            return refuse_inconsistent(job, "bodies");
        }
        cairn_index_map_put(&job->identities_by_id, id, job->identities.count);
        cairn_array_push(&job->identities,
                         (cairn_identity){job->metadata_list.items[metadata], (uint32_t)number});
    }
    return true;
}

static cairn_shape *find_shape(void *context, uint64_t id)
{
    const restore_context *job = context;
    const uint32_t index = cairn_index_map_get(&job->identities_by_id, id);
    return index != CAIRN_NO_INDEX ? job->identities.items[index].metadata->shape->geometry : NULL;
}

static bool restore_simulation(restore_context *job, cairn_bytes snapshot)
{
    cairn_world *world = job->world;
    cairn_physics *physics =
        cairn_physics_load(snapshot, cairn_world_machine(world), find_shape, job, job->in.error);
    if (!physics) {
        return false;
    }
    cairn_simulation *sim = cairn_simulation_create(physics, world->scene.settings.bounds);
    job->sim = sim;
    return cairn_read_whole(job->in, "tick", 0, CAIRN_MAX_COUNTER, &sim->tick) &&
           cairn_read_whole(job->in, "last_body", 0, CAIRN_MAX_COUNTER, &sim->last_body) &&
           cairn_read_whole(job->in, "last_joint", 0, CAIRN_MAX_COUNTER, &sim->last_joint);
}

static bool restore_bodies(restore_context *job)
{
    cairn_simulation *sim = job->sim;
    for (cairn_body_handle body = {0}; cairn_physics_next_body(sim->physics, &body);) {
        const cairn_id id = cairn_body_get_properties(sim->physics, body).tag;
        const uint32_t index = cairn_index_map_get(&job->identities_by_id, id);
        if (index == CAIRN_NO_INDEX || id > sim->last_body ||
            cairn_simulation_body_by_id(sim, id) ||
            cairn_simulation_body_by_name(sim, cairn_identity_key(job->identities.items[index]))) {
            return refuse_inconsistent(job, "bodies");
        }
        cairn_simulation_adopt_body(sim, body, id, job->identities.items[index]);
    }
    return sim->bodies_by_id.count == job->identities.count || refuse_inconsistent(job, "bodies");
}

static void list_joint_handles(restore_context *job)
{
    const cairn_physics *physics = job->sim->physics;
    for (cairn_joint_handle joint = {0}; cairn_physics_next_joint(physics, &joint);) {
        const cairn_joint_def def = cairn_joint_get_def(physics, joint);
        if (def.type != CAIRN_JOINT_GRAB && def.tag != CAIRN_NO_ID) {
            cairn_index_map_put(&job->joint_handles_by_id, def.tag, job->joint_handles.count);
        } else if (def.type == CAIRN_JOINT_GRAB && def.tag == CAIRN_NO_ID) {
            cairn_index_map_put(&job->grab_handles_by_slot, (uint64_t)joint.slot + 1,
                                job->joint_handles.count);
        }
        cairn_array_push(&job->joint_handles, joint);
    }
}

/* Removes the handle from `map`, so that two entries cannot name one joint. */
static bool claim_handle(restore_context *job, cairn_index_map *map, uint64_t key,
                         cairn_joint_handle *handle)
{
    const uint32_t index = cairn_index_map_get(map, key);
    if (index == CAIRN_NO_INDEX) {
        return refuse_inconsistent(job, "joints");
    }
    cairn_index_map_remove(map, key);
    *handle = job->joint_handles.items[index];
    return true;
}

static bool restore_joints(restore_context *job)
{
    cairn_simulation *sim = job->sim;
    const cairn_fields list = cairn_fields_at(job->in, "joints");
    cairn_id previous = CAIRN_NO_ID;
    list_joint_handles(job);
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        const cairn_fields in = cairn_fields_item(list, i);
        cairn_id id = CAIRN_NO_ID;
        cairn_text name = {0};
        cairn_joint_handle handle;
        if (!cairn_read_whole(in, "id", previous + 1, sim->last_joint, &id) ||
            !cairn_read_name(in, "name", &name) ||
            !claim_handle(job, &job->joint_handles_by_id, id, &handle) ||
            (cairn_simulation_joint_by_name(sim, cairn_name_key(name)) &&
             !refuse_inconsistent(job, "name"))) {
            return cairn_fault_within(in.error, "joints[%u]", i);
        }
        cairn_simulation_adopt_joint(sim, handle, id, name);
        previous = id;
    }
    return true;
}

static bool read_owner(const restore_context *job, cairn_fields in, cairn_id *client)
{
    bool scripted = false;
    const bool read = cairn_read_bool(in, "scripted", &scripted);
    *client = scripted ? CAIRN_SCRIPT_CLIENT : CAIRN_NO_ID;
    return read && (job->clients == CAIRN_CLIENTS_GONE ||
                    cairn_read_whole(in, "client", 0, UINT64_MAX, client));
}

static bool restore_grabs(restore_context *job)
{
    cairn_simulation *sim = job->sim;
    const cairn_fields list = cairn_fields_at(job->in, "grabs");
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        const cairn_fields in = cairn_fields_item(list, i);
        cairn_grab grab;
        uint64_t slot = 0;
        if (!read_owner(job, in, &grab.client) ||
            !cairn_read_whole(in, "slot", 0, UINT32_MAX, &slot) ||
            !claim_handle(job, &job->grab_handles_by_slot, slot + 1, &grab.joint)) {
            return cairn_fault_within(in.error, "grabs[%u]", i);
        }
        grab.body = cairn_simulation_joint_record(sim, grab.joint).a;
        cairn_array_push(&sim->grabs, grab);
    }
    return sim->joint_count + sim->grabs.count == job->joint_handles.count ||
           refuse_inconsistent(job, "joints");
}

static bool restore_forces(restore_context *job)
{
    const cairn_fields list = cairn_fields_at(job->in, "pushes");
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        const cairn_fields in = cairn_fields_item(list, i);
        cairn_timed_force timed = {.has_point = cairn_field(in, "point") != NULL};
        if (!read_owner(job, in, &timed.client) ||
            !cairn_read_whole(in, "body", 1, CAIRN_MAX_COUNTER, &timed.body) ||
            !cairn_read_vector(in, "force", &timed.force) ||
            !cairn_read_vector(in, "torque", &timed.torque) ||
            !cairn_read_real(in, "seconds", 0, CAIRN_MAX_NUMBER, &timed.seconds) ||
            !cairn_read_vector(in, "point", &timed.point) ||
            (!(vec3_length(timed.point) <= 4 * CAIRN_MAX_COORDINATE) &&
             !refuse_inconsistent(job, "point")) ||
            !cairn_force_check(timed.force, timed.torque, in.error)) {
            return cairn_fault_within(in.error, "pushes[%u]", i);
        }
        cairn_array_push(&job->sim->forces, timed);
    }
    return true;
}

static bool is_kinematic(const cairn_simulation *sim, cairn_id id)
{
    const cairn_simulation_body *body = cairn_simulation_body_by_id(sim, id);
    return body && cairn_simulation_record(sim, body).def.properties.type == CAIRN_BODY_KINEMATIC;
}

static bool restore_moves(restore_context *job)
{
    const cairn_fields list = cairn_fields_at(job->in, "moves");
    for (uint32_t i = 0; i < cairn_value_length(list.map); i++) {
        const cairn_fields in = cairn_fields_item(list, i);
        cairn_timed_move move = {.goal.rotation = CAIRN_QUAT_IDENTITY};
        if (!cairn_read_whole(in, "body", 1, CAIRN_MAX_COUNTER, &move.body) ||
            !cairn_read_point(in, "position", &move.goal.position) ||
            !cairn_read_rotation(in, "rotation", &move.goal.rotation) ||
            !cairn_read_real(in, "seconds", 0, CAIRN_MAX_NUMBER, &move.seconds) ||
            (!is_kinematic(job->sim, move.body) && !refuse_inconsistent(job, "body"))) {
            return cairn_fault_within(in.error, "moves[%u]", i);
        }
        cairn_simulation_start_move(job->sim, move);
    }
    return true;
}

/* `time` is the world's. Refuses a long overdue script entry, which bounds the catching up. */
static bool restore_schedule(restore_context *job, double time)
{
    enum {
        MAX_OVERDUE = 600 /* seconds: while a scripted export of the largest world holds it back */
    };
    cairn_world *world = job->world;
    const msgpack_object *list = cairn_field(job->in, "schedule");
    for (uint32_t i = 0; i < cairn_value_length(list); i += 2) {
        uint64_t entry = 0;
        uint64_t runs = 0;
        if (!item_below(list, i, world->scene.script.count, &entry) ||
            !item_below(list, i + 1, CAIRN_MAX_COUNTER, &runs)) {
            return refuse_inconsistent(job, "schedule");
        }
        cairn_script_schedule_add(&job->schedule, &world->scene.script, (uint32_t)entry, runs);
    }
    return !cairn_script_schedule_is_due(&job->schedule, time - MAX_OVERDUE) ||
           refuse_inconsistent(job, "schedule");
}

/* At another tick rate the world's time is kept. */
static bool restore_clock(restore_context *job)
{
    const double own_rate = job->world->config.tick_rate;
    double rate = own_rate;
    if (!cairn_read_real(job->in, "tick_rate", CAIRN_MIN_TICK_RATE, CAIRN_MAX_TICK_RATE, &rate)) {
        return false;
    }
    const double time = (double)job->sim->tick / rate;
    if (rate != own_rate) {
        job->sim->tick = (uint64_t)round(time * own_rate);
    }
    return restore_schedule(job, time);
}

static void install(restore_context *job)
{
    cairn_world *world = job->world;
    cairn_world_install_simulation(world, job->sim);
    cairn_array_free(&world->schedule);
    world->schedule = job->schedule;
    job->sim = NULL;
    job->schedule = (cairn_script_schedule){0};
}

static void free_restore_context(restore_context *job)
{
    cairn_simulation_destroy(job->sim);
    cairn_array_free(&job->schedule);
    for (uint32_t i = 0; i < job->metadata_list.count; i++) {
        cairn_metadata_release(job->metadata_list.items[i]);
    }
    for (uint32_t i = 0; i < job->shapes.count; i++) {
        cairn_shared_shape_release(job->shapes.items[i]);
    }
    cairn_array_free(&job->metadata_list);
    cairn_array_free(&job->shapes);
    cairn_array_free(&job->identities);
    cairn_array_free(&job->joint_handles);
    cairn_index_map_free(&job->identities_by_id);
    cairn_index_map_free(&job->joint_handles_by_id);
    cairn_index_map_free(&job->grab_handles_by_slot);
}

bool cairn_saved_world_parse(cairn_bytes payload, cairn_saved_world *saved, cairn_error *error)
{
    cairn_bytes map;
    *saved = (cairn_saved_world){.snapshot = payload};
    return (cairn_bytes_take_value(&saved->snapshot, &map) ||
            cairn_refuse(error, "it does not begin with a map")) &&
           cairn_document_parse(map, CAIRN_DOCUMENT_ANY_SIZE, &saved->document, error);
}

bool cairn_restore_simulation(cairn_world *world, const cairn_saved_world *saved,
                              cairn_restored_clients clients, cairn_error *error)
{
    restore_context job = {
        .world = world, .in = {&saved->document.root, error}, .clients = clients};
    uint64_t spawns = 0;
    uint64_t granted_steps = 0;
    const bool restored =
        restore_metadata_list(&job) && restore_identities(&job) &&
        restore_simulation(&job, saved->snapshot) && restore_bodies(&job) && restore_joints(&job) &&
        restore_grabs(&job) && restore_forces(&job) && restore_moves(&job) && restore_clock(&job) &&
        cairn_read_whole(job.in, "spawns", 0, CAIRN_MAX_COUNTER, &spawns) &&
        cairn_read_whole(job.in, "granted_steps", 0, CAIRN_MAX_COUNTER, &granted_steps);
    if (restored) {
        install(&job);
        world->roster.spawns = spawns;
        world->granted_steps = granted_steps;
    }
    free_restore_context(&job);
    return restored && cairn_restore_clients(world, job.in, clients);
}

bool cairn_checkpoint_restore_slot(cairn_world *world, cairn_bytes payload, cairn_error *error)
{
    cairn_saved_world saved;
    const bool restored = cairn_saved_world_parse(payload, &saved, error) &&
                          cairn_restore_simulation(world, &saved, CAIRN_CLIENTS_PRESENT, error);
    cairn_document_free(&saved.document);
    return restored;
}

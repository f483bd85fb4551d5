/* Commands that search space: the casts, overlap and explode.
 *
 * How much work a search takes shows only by doing it, so the check does it, within a budget. If an
 * earlier command of the batch changes the world, the search is done again after that change, where
 * it can no longer be refused. So the check then pays for an upper bound on the second search. */
#include "server/world/commands/body_list.h"
#include "server/world/commands/command.h"
#include "server/world/simulation/checked.h"
#include "server/world/state.h"

#define FILTER_KEYS "mask types ignore sensors time"

/* Metres: farther than across the world, whatever the shape. A longer cast is cut to this. */
#define LONGEST_CAST 1e5

/* Metres, and metres per metre: how far past a known hit a cast goes, to be sure of finding it. */
#define CAST_OVERRUN 1e-3f

/* Of the engine's limit, so that rounding cannot pass it. */
#define FASTEST_BLAST (0.999f * CAIRN_MAX_SPEED)

enum {
    MAX_IGNORED = 256
};

typedef struct search {
    cairn_shared_shape *shared; /* owned; NULL for a ray */
    cairn_shape *blast;         /* owned: the ball that an explosion fills */
    cairn_ray ray;              /* an overlap has only the origin */
    cairn_quat rotation;
    bool is_cast;
    float radius, impulse, speed;

    uint32_t mask, types;
    bool sensors;
    cairn_body_list ignore;
    bool is_rewound;
    double time;

    /* Noted by the check. */
    const cairn_simulation *sim;
    const cairn_sight
        *sight; /* NULL for an explosion, which also throws what its caller cannot see */
    cairn_index_map ignored;
    const cairn_transaction *txn; /* during the check of a stale search; its bodies are left out */
    bool is_stale;
    const cairn_history *history;
    cairn_moment moment;
    cairn_query_budget *budget; /* during a run */
    cairn_query_result outcome;
    cairn_identity past_hit; /* if the hit came from the history; the body may be gone */
    CAIRN_ARRAY(cairn_id) found;
} search;

static bool read_filter(search *query, cairn_fields in, const cairn_parse_context *context)
{
    uint64_t mask = UINT32_MAX;
    query->types = UINT32_MAX;
    query->rotation = CAIRN_QUAT_IDENTITY;
    query->is_rewound = cairn_field(in, "time") != NULL;
    const bool read =
        cairn_read_real(in, "time", -CAIRN_MAX_NUMBER, CAIRN_MAX_NUMBER, &query->time) &&
        cairn_read_whole(in, "mask", 0, UINT32_MAX, &mask) &&
        cairn_read_choices(in, "types", CAIRN_BODY_TYPE_NAMES, &query->types) &&
        cairn_read_bool(in, "sensors", &query->sensors) &&
        cairn_body_list_read(&query->ignore, in, "ignore", MAX_IGNORED, context->budget);
    query->mask = (uint32_t)mask;
    return read;
}

static bool read_shape(search *query, cairn_fields in, const cairn_parse_context *context)
{
    const cairn_fields shape = cairn_fields_at(in, "shape");
    if (cairn_value_is_word(cairn_field(shape, "type"), "mesh") ||
        cairn_value_is_word(cairn_field(shape, "type"), "heightfield")) {
        return cairn_fail(in.error, CAIRN_ERROR_UNSUPPORTED,
                          "shape.type: a query cannot use a mesh or a height field");
    }
    query->shared = cairn_shared_shape_read(shape, context);
    return (query->shared || cairn_fault_within(in.error, "shape")) &&
           cairn_read_rotation(in, "rotation", &query->rotation);
}

static bool read_cast(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    search *query = arguments;
    double distance = 0;
    const bool read = read_filter(query, in, context) &&
                      cairn_read_point(in, "origin", &query->ray.origin) &&
                      cairn_read_direction(in, "direction", &query->ray.direction) &&
                      cairn_read_real(in, "distance", 0, CAIRN_MAX_NUMBER, &distance) &&
                      (!cairn_field(in, "shape") || read_shape(query, in, context));
    query->is_cast = true;
    query->ray.distance = (float)fmin(distance, LONGEST_CAST);
    return read;
}

static bool read_overlap(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    search *query = arguments;
    return read_filter(query, in, context) &&
           cairn_read_point(in, "position", &query->ray.origin) && read_shape(query, in, context);
}

static bool read_explode(void *arguments, cairn_fields in, const cairn_parse_context *context)
{
    search *query = arguments;
    double impulse = 0;
    double speed = 0;
    if (!read_filter(query, in, context) || !cairn_read_point(in, "position", &query->ray.origin) ||
        !cairn_read_float(in, "radius", &query->radius) ||
        !cairn_fields_need_either(in, "impulse", "speed") ||
        !cairn_read_real(in, "impulse", -1e18, 1e18, &impulse) ||
        !cairn_read_real(in, "speed", -CAIRN_MAX_SPEED, CAIRN_MAX_SPEED, &speed)) {
        return false;
    }
    if (cairn_field(in, "impulse") && cairn_field(in, "speed")) {
        return cairn_refuse(in.error, "speed: give either impulse or speed, not both");
    }
    query->impulse = (float)impulse;
    query->speed = (float)speed;
    query->types = 1U << CAIRN_BODY_DYNAMIC;
    query->blast = cairn_shape_create(
        &(cairn_shape_def){.type = CAIRN_SHAPE_SPHERE, .radius = query->radius}, in.error);
    return query->blast != NULL;
}

static void release_search(void *arguments)
{
    search *query = arguments;
    cairn_shared_shape_release(query->shared);
    cairn_shape_release(query->blast);
    cairn_array_free(&query->ignore);
    cairn_index_map_free(&query->ignored);
    cairn_array_free(&query->found);
}

static bool accepts(void *context, uint64_t id)
{
    const search *query = context;
    if (cairn_index_map_get(&query->ignored, id) != CAIRN_NO_INDEX ||
        !cairn_sight_shows(query->sight, query->sim, id) ||
        (query->txn && cairn_index_map_get(&query->txn->bodies_by_id, id) != CAIRN_NO_INDEX) ||
        (query->is_rewound &&
         cairn_history_supersedes(query->history, query->sim, query->moment, id))) {
        return false;
    }
    if (query->types == UINT32_MAX) {
        return true;
    }
    const cairn_body_handle body = cairn_simulation_handle_of(query->sim, id);
    return query->types >> cairn_body_get_properties(query->sim->physics, body).type & 1;
}

static void collect(void *context, uint64_t id)
{
    search *query = context;
    cairn_array_push(&query->found, id);
}

static int compare_ids(const void *left, const void *right)
{
    const cairn_id a = *(const cairn_id *)left;
    const cairn_id b = *(const cairn_id *)right;
    return (a > b) - (a < b);
}

static const cairn_shape *shape_of(const search *query)
{
    return query->shared ? query->shared->geometry : query->blast;
}

/* Tests one body, apart from the engine. An overlap leaves `hit` alone. */
static bool test_body(const search *query, const cairn_placed_shape *target, cairn_cast_hit *hit,
                      cairn_query_budget *budget)
{
    const cairn_placed_shape placed = {shape_of(query), {query->ray.origin, query->rotation}};
    return !placed.shape ? cairn_cast_ray(target, &query->ray, 0, hit, budget)
           : query->is_cast
               ? cairn_cast_shape(target, placed.shape, query->rotation, &query->ray, hit, budget)
               : cairn_shapes_overlap(target, &placed, budget);
}

static bool passes_filter(const search *query, cairn_id id, uint32_t group, uint32_t type)
{
    return (group & query->mask) != 0 && query->types >> type & 1 &&
           cairn_index_map_get(&query->ignored, id) == CAIRN_NO_INDEX;
}

/* The past shows no body that is hidden now. */
static bool was_in_sight(const search *query, const cairn_past_body *body)
{
    return cairn_sight_shows_at(query->sight, query->sim, body->identity.metadata, &body->pose) &&
           (!cairn_simulation_body_by_id(query->sim, body->id) ||
            cairn_sight_shows(query->sight, query->sim, body->id));
}

/* As in the engine, a tie goes to the lower id. */
static void meet_past_body(void *context, const cairn_past_body *body)
{
    search *query = context;
    cairn_query_result *best = &query->outcome;
    const cairn_placed_shape target = {body->identity.metadata->shape->geometry, body->pose};
    cairn_cast_hit hit = {0};
    if (!passes_filter(query, body->id, body->group, body->type) ||
        (body->sensor && !query->sensors) || !was_in_sight(query, body) ||
        !test_body(query, &target, &hit, query->budget)) {
        return;
    }
    if (!query->is_cast) {
        collect(query, body->id);
    } else if (!best->hit || hit.distance < best->at.distance ||
               (hit.distance == best->at.distance && body->id < best->tag)) {
        *best = (cairn_query_result){.hit = true, .tag = body->id, .at = hit};
        query->past_hit = body->identity;
    }
}

static void search_history(search *query, cairn_query_budget *budget)
{
    const cairn_shape_measures *measures =
        query->shared ? cairn_shape_measure(shape_of(query)) : NULL;
    cairn_history_search past = {query->moment, query->ray, .budget = budget,
                                 .visit = meet_past_body, .context = query};
    past.radius = measures ? vec3_length(measures->center) + measures->outer_radius : 0;
    past.ray.distance =
        query->is_cast && query->outcome.hit ? query->outcome.at.distance : past.ray.distance;
    query->budget = budget;
    cairn_history_visit(query->history, query->sim, &past);
}

static void run(search *query, cairn_query_budget *budget, bool exhaustive)
{
    const cairn_physics *physics = query->sim->physics;
    const cairn_shape *shape = shape_of(query);
    const cairn_query_filter filter = {query->mask, query->sensors, accepts,
                                       query,       budget,         exhaustive};
    query->found.count = 0;
    if (!shape) {
        query->outcome = cairn_physics_cast_ray(physics, &query->ray, &filter);
    } else if (query->is_cast) {
        query->outcome =
            cairn_physics_cast_shape(physics, shape, query->rotation, &query->ray, &filter);
    } else {
        const cairn_placed_shape placed = {shape, {query->ray.origin, query->rotation}};
        query->outcome = cairn_physics_overlap(physics, &placed, &filter, collect, query);
    }
    if (query->is_rewound) {
        search_history(query, budget);
    }
    if (query->found.count > 1) {
        qsort(query->found.items, query->found.count, sizeof(cairn_id), compare_ids);
    }
}

/* Tests a body as the batch will leave it, only to pay for that. */
static void pay_for_changed_body(const search *query, const cairn_transaction_body *body,
                                 cairn_query_budget *budget)
{
    const cairn_body_def *def = &body->record.def;
    const cairn_body_properties *properties = &def->properties;
    const cairn_placed_shape target = {properties->shape, def->state.pose};
    cairn_cast_hit hit;
    if (cairn_query_spend(budget, 1) && !body->removed &&
        passes_filter(query, properties->tag, properties->group, properties->type)) {
        test_body(query, &target, &hit, budget);
    }
}

/* Pays for every body that the search can meet after the batch's changes so far. A hit on a body
 * that they leave alone still holds then, so a cast is cut short just behind it. */
static void pay_for_second_search(search *query, const cairn_transaction *txn,
                                  cairn_query_budget *budget)
{
    query->txn = txn;
    if (query->is_cast) {
        run(query, budget, false);
        const float behind_hit = query->outcome.at.distance * (1 + CAST_OVERRUN) + CAST_OVERRUN;
        if (query->outcome.hit && behind_hit < query->ray.distance) {
            query->ray.distance = behind_hit;
        }
    }
    const uint64_t before = budget->spent;
    run(query, budget, true);
    query->txn = NULL;
    for (uint32_t i = 0; i < txn->bodies.count && cairn_query_spend(budget, 0); i++) {
        pay_for_changed_body(query, &txn->bodies.items[i], budget);
    }
    if (cairn_query_spend(budget, 0)) {
        budget->spent += budget->spent - before; /* for the second search itself */
    }
}

static bool check_search(void *arguments, cairn_call *call)
{
    search *query = arguments;
    if (!cairn_body_list_resolve(&query->ignore, &call->txn, "ignore", &query->ignored,
                                 call->error)) {
        return false;
    }
    /* A script has no budget as a whole, but each of its searches has that of a command. */
    cairn_work_budget own = {.limit = call->world->config.limits.command_work};
    cairn_work_budget *work = call->client == CAIRN_SCRIPT_CLIENT ? &own : &call->budget;
    cairn_query_budget budget = {.limit = (work->limit - work->spent) *
                                          CAIRN_QUERY_COST_PER_MICROSECOND};
    query->sim = call->world->sim;
    query->sight = query->blast ? NULL : call->sight;
    query->history = &call->world->history;
    query->past_hit = (cairn_identity){0};
    if (query->is_rewound &&
        !cairn_history_find_moment(query->history, query->time, &query->moment, call->error)) {
        return false;
    }
    query->is_stale = call->changes_world && !query->is_rewound; /* no batch changes the past */
    if (query->is_stale) {
        pay_for_second_search(query, &call->txn, &budget);
    } else {
        run(query, &budget, false);
    }
    const cairn_work cost =
        (budget.spent + CAIRN_QUERY_COST_PER_MICROSECOND - 1) / CAIRN_QUERY_COST_PER_MICROSECOND;
    if (!cairn_budget_spend(work, cost, "", call->error)) {
        call->extra_work += cost;
        return false;
    }
    return true;
}

static search *fresh(void *arguments)
{
    search *query = arguments;
    if (query->is_stale) {
        run(query, NULL, false);
    }
    return query;
}

static void perform_cast(void *arguments, cairn_call *call)
{
    const search *query = fresh(arguments);
    const cairn_query_result *outcome = &query->outcome;
    cairn_map_builder map = cairn_map_open(call->result);
    cairn_write_bool(cairn_map_key(&map, "hit"), outcome->hit);
    if (outcome->hit) {
        cairn_name storage;
        cairn_write_uint(cairn_map_key(&map, "body"), outcome->tag);
        cairn_map_put_name(
            &map, "name",
            query->past_hit.metadata
                ? cairn_identity_name(query->past_hit, &storage)
                : cairn_simulation_name_of(call->world->sim, outcome->tag, &storage));
        cairn_write_position(cairn_map_key(&map, "point"), outcome->at.point);
        cairn_write_vec3(cairn_map_key(&map, "normal"), outcome->at.normal);
        cairn_write_float(cairn_map_key(&map, "distance"), outcome->at.distance);
    }
    cairn_map_close(&map);
}

static void perform_overlap(void *arguments, cairn_call *call)
{
    const search *query = fresh(arguments);
    const uint64_t limit = call->world->config.limits.query_results;
    const uint32_t count = query->found.count < limit ? query->found.count : (uint32_t)limit;
    cairn_map_builder map = cairn_map_open(call->result);
    cairn_write_array(cairn_map_key(&map, "bodies"), count);
    for (uint32_t i = 0; i < count; i++) {
        cairn_write_uint(call->result, query->found.items[i]);
    }
    cairn_write_bool(cairn_map_key(&map, "more"), count < query->found.count);
    cairn_map_close(&map);
}

/* False if the body's centre is out of reach. */
static bool apply_blast(const search *blast, cairn_body_handle body, cairn_error *error)
{
    cairn_physics *physics = blast->sim->physics;
    const cairn_vec3 offset = position_sub(cairn_body_get_center(physics, body), blast->ray.origin);
    const float share = 1 - vec3_length(offset) / blast->radius;
    if (share <= 0) {
        return false;
    }
    const float gain =
        cairn_clamp(share * (blast->speed + blast->impulse / cairn_body_get_mass(physics, body)),
                    -2 * CAIRN_MAX_SPEED, 2 * CAIRN_MAX_SPEED);
    const cairn_body_state state = cairn_body_get_state(physics, body);
    const cairn_vec3 away = vec3_normalize_or(offset, (cairn_vec3){0, 1, 0});
    cairn_vec3 velocity = vec3_add_scaled(state.velocity, away, gain);
    if (vec3_length(velocity) > FASTEST_BLAST) {
        velocity = vec3_scale(velocity, FASTEST_BLAST / vec3_length(velocity));
    }
    cairn_was_checked(
        cairn_body_set_velocity(physics, body, velocity, state.angular_velocity, error), error);
    return true;
}

static void perform_explode(void *arguments, cairn_call *call)
{
    const search *blast = fresh(arguments);
    uint32_t count = 0;
    for (uint32_t i = 0; i < blast->found.count; i++) {
        const cairn_id id = blast->found.items[i];
        count += apply_blast(blast, cairn_simulation_handle_of(blast->sim, id), call->error) &&
                 cairn_sight_shows(call->sight, blast->sim, id);
    }
    call->extra_work += count;
    cairn_write_map(call->result, 1);
    cairn_write_string(call->result, "count");
    cairn_write_uint(call->result, count);
}

#define SEARCH .size = sizeof(search), .check = check_search, .release = release_search

const cairn_op CAIRN_SEARCH_OPS[] = {
    {"raycast", "origin direction distance", FILTER_KEYS, .view_only = true, SEARCH,
     .read = read_cast, .perform = perform_cast},
    {"shape_cast", "shape origin direction distance", "rotation " FILTER_KEYS, .view_only = true,
     SEARCH, .read = read_cast, .perform = perform_cast},
    {"overlap", "shape position", "rotation " FILTER_KEYS, .view_only = true, SEARCH,
     .read = read_overlap, .perform = perform_overlap},
    {"explode", "position radius", "impulse speed mask ignore sensors", SEARCH,
     .read = read_explode, .perform = perform_explode},
    {0},
};

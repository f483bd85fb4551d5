/* Walkers move one after another, in the order of their slots, so that each sees where the others
 * are and no two step into the same gap. */
#include "server/physics/broadphase/bounds.h"
#include "server/physics/state.h"

typedef struct obstacle_search {
    cairn_physics *physics;
    uint32_t slot;
} obstacle_search;

static int compare_slots(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left;
    const uint32_t b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static uint64_t id_of(const cairn_physics *physics, uint32_t slot)
{
    return cairn_obstacle_id((cairn_body_handle){slot, physics->slots.items[slot].generation});
}

static cairn_obstacle describe_obstacle(const cairn_physics *physics, uint32_t slot)
{
    const cairn_body *body = &physics->bodies.items[slot];
    return (cairn_obstacle){.id = id_of(physics, slot),
                            .shape = body->properties.shape,
                            .pose = cairn_body_pose(body),
                            .center = body->measures->center,
                            .velocity = body->velocity.linear,
                            .angular_velocity = body->velocity.angular,
                            .surface_velocity = body->properties.surface_velocity,
                            .is_dynamic = body->inverse_mass > 0};
}

/* A character that stands on this one's head goes where it goes. */
static bool is_obstacle(const cairn_physics *physics, uint32_t slot, uint32_t other)
{
    if (!cairn_bodies_collide(physics, slot, other)) {
        return false;
    }
    const cairn_character *rider = physics->bodies.items[other].character;
    return !rider || cairn_obstacle_id(rider->ground) != id_of(physics, slot);
}

/* Sorted, since no result may depend on the shape of a tree. */
static cairn_obstacle_list find_obstacles(void *context, cairn_aabb box)
{
    const obstacle_search *search = context;
    cairn_physics *physics = search->physics;
    cairn_characters *characters = &physics->characters;
    cairn_index_array *near = &characters->near;
    near->count = characters->obstacles.count = 0;
    cairn_tree_search(&physics->broadphase.static_tree, box, near, UINT32_MAX);
    cairn_tree_search(&physics->broadphase.moving_tree, box, near, UINT32_MAX);
    for (uint32_t i = near->count; i-- > 0;) {
        if (!is_obstacle(physics, search->slot, near->items[i])) {
            cairn_array_swap_remove(near, i);
        }
    }
    if (near->count > 1) {
        qsort(near->items, near->count, sizeof *near->items, compare_slots);
    }
    for (uint32_t i = 0; i < near->count; i++) {
        cairn_array_push(&characters->obstacles, describe_obstacle(physics, near->items[i]));
    }
    return (cairn_obstacle_list){characters->obstacles.items, characters->obstacles.count};
}

/* The solver has taken momentum from each dynamic body that struck the character. It gets that,
 * up to the speed that the solver left it, which is less if it was driven against a wall. */
static void take_blows(const cairn_physics *physics, const cairn_walker *walker,
                       const cairn_pair *pair, cairn_character_state *state)
{
    const float inverse_mass = physics->bodies.items[walker->slot].inverse_mass;
    const float side = cairn_pair_side(pair, walker->slot) == 1 ? 1.0f : -1.0f;
    for (uint32_t index = pair->first_contact; index != CAIRN_NO_INDEX;
         index = physics->pairs.contacts.items[index].next) {
        const cairn_contact *contact = &physics->pairs.contacts.items[index];
        const cairn_vec3 normal = vec3_scale(contact->normal, side);
        const float lack = vec3_dot(vec3_sub(walker->solved_velocity, state->velocity), normal);
        if (lack > 0 && contact->impulse > 0) {
            state->velocity = vec3_add_scaled(state->velocity, normal,
                                              cairn_min(lack, contact->impulse * inverse_mass));
        }
    }
}

static void take_all_blows(cairn_physics *physics, const cairn_walker *walker,
                           cairn_character_state *state)
{
    const cairn_sorted_list *neighbours =
        cairn_character_list_neighbours(physics, walker->slot, false);
    for (uint32_t i = 0; i < neighbours->count; i++) {
        const uint64_t id = id_of(physics, (uint32_t)neighbours->items[i].key);
        if (id != state->ground && id != walker->state.ground) {
            take_blows(physics, walker, &physics->pairs.all.items[neighbours->items[i].index],
                       state);
        }
    }
}

/* Makes the next step find its contacts anew, since their gaps follow the solver's path. */
static void outdate_contacts(cairn_physics *physics, uint32_t slot)
{
    for (uint32_t index = physics->bodies.items[slot].first_pair; index != CAIRN_NO_INDEX;
         index = cairn_pair_next(&physics->pairs, index, slot)) {
        physics->pairs.all.items[index].reuse_distance = 0;
    }
}

/* Only the solver knows what a joint allows, so a jointed character follows the solver's path. */
static cairn_character_state run_mover(cairn_physics *physics, const cairn_walker *walker)
{
    const cairn_body *body = &physics->bodies.items[walker->slot];
    obstacle_search search = {physics, walker->slot};
    cairn_capsule_mover mover = cairn_character_mover(physics, body);
    mover.find_obstacles = find_obstacles;
    mover.context = &search;
    cairn_character_state state = walker->state;
    if (body->first_joint == CAIRN_NO_INDEX) {
        cairn_mover_move(&mover, &state, body->character->input, physics->dt);
        return state;
    }
    const cairn_vec3 mean = vec3_scale(walker->solved_shift, 1 / physics->dt);
    state.velocity = mean;
    if (state.ground != 0 && mean.y - state.ground_velocity.y > CAIRN_JOINT_LIFT_SPEED) {
        state.ground = 0;
    }
    mover.gravity = (cairn_vec3){0};
    cairn_mover_move(&mover, &state, body->character->input, physics->dt);
    state.velocity = vec3_add(state.velocity, vec3_sub(walker->solved_velocity, mean));
    return state;
}

/* The mover leaves a resting character exactly where it was, so it needs none of the tests by which
 * a slow body is told from a resting one. */
static void update_sleep(cairn_physics *physics, const cairn_walker *walker, cairn_vec3 shift)
{
    cairn_body *body = &physics->bodies.items[walker->slot];
    uint32_t *flags = &physics->nodes.items[walker->slot].flags;
    const cairn_character *character = body->character;
    const cairn_sleep_settings *sleep = &physics->settings.sleep;
    const bool is_held = character->ground.generation != 0 || body->first_joint != CAIRN_NO_INDEX ||
                         vec3_is_zero(cairn_body_gravity(body, physics->settings.gravity));
    const float speed =
        cairn_max(vec3_length(shift) / physics->dt, vec3_length(body->velocity.linear));
    const bool rests = body->properties.can_sleep && !(*flags & CAIRN_BODY_IS_DRIVEN) && is_held &&
                       !cairn_input_walks(character->input) &&
                       speed < CAIRN_CHARACTER_REST_FRACTION * sleep->linear;
    body->timer = (cairn_sleep_timer){.time = rests ? walker->rest_time + physics->dt : 0};
    *flags &= ~(uint32_t)CAIRN_BODY_IS_SLEEPY;
    *flags |= sleep->enabled && body->timer.time > sleep->time ? CAIRN_BODY_IS_SLEEPY : 0U;
}

/* Whether it stands idle on a dynamic body, and the solver has held it there too. The solver's
 * result is then kept, since a weight that is put back in each step would keep that body trembling.
 */
static bool is_dead_weight(const cairn_physics *physics, const cairn_walker *walker,
                           const cairn_character_state *moved)
{
    const cairn_vec3 shift = position_sub(moved->pose.position, walker->state.pose.position);
    const cairn_vec3 slip = vec3_sub(walker->solved_velocity, moved->velocity);
    return moved->ground != 0 &&
           cairn_is_dynamic(physics, cairn_obstacle_handle(moved->ground).slot) &&
           !cairn_input_walks(physics->bodies.items[walker->slot].character->input) &&
           vec3_length(slip) < CAIRN_CHARACTER_SLIP_SPEED &&
           vec3_length(vec3_sub(shift, walker->solved_shift)) < CAIRN_SLOP;
}

static void move_walker(cairn_physics *physics, const cairn_walker *walker)
{
    cairn_body *body = &physics->bodies.items[walker->slot];
    cairn_character_state state = run_mover(physics, walker);
    if (is_dead_weight(physics, walker, &state)) {
        state.pose.position = position_add(walker->state.pose.position, walker->solved_shift);
    } else {
        take_all_blows(physics, walker, &state);
        outdate_contacts(physics, walker->slot);
    }
    cairn_character_store_state(body, &state);
    body->character->input.jump = false;
    const cairn_vec3 shift = position_sub(state.pose.position, walker->state.pose.position);
    physics->motions.items[walker->slot].last = (cairn_motion_bound){shift};
    physics->nodes.items[walker->slot].flags |= CAIRN_BODY_NEEDS_BOUNDS_CHECK;
    cairn_bounds_refit(physics, walker->slot);
    update_sleep(physics, walker, shift);
}

void cairn_characters_move(cairn_physics *physics)
{
    cairn_characters *characters = &physics->characters;
    while (characters->pushed.count > 0) {
        const cairn_saved_load saved = cairn_array_pop(&characters->pushed);
        physics->bodies.items[saved.slot].load = saved.load;
    }
    for (uint32_t i = 0; i < characters->walkers.count; i++) {
        cairn_walker *walker = &characters->walkers.items[i];
        cairn_body *body = &physics->bodies.items[walker->slot];
        walker->solved_velocity = body->velocity.linear;
        walker->solved_shift = physics->motions.items[walker->slot].last.shift;
        cairn_character_store_state(body, &walker->state);
    }
    for (uint32_t i = 0; i < characters->walkers.count; i++) {
        move_walker(physics, &characters->walkers.items[i]);
    }
}

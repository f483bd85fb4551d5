/* Characters in the engine. A character is a dynamic body, so it has pairs, an island and sleep,
 * and the solver lets other bodies rest on it, bear it and bounce off it. But its own motion is the
 * mover's: in each step it is steered, then pushes, and after the solver is moved. */
#pragma once

#include "server/physics/bodies/body.h"
#include "server/physics/support/sorted_list.h"

/* The locks that the solver sees. The mover turns it about y. */
#define CAIRN_CHARACTER_LOCKS (CAIRN_LOCK_TURN_X | CAIRN_LOCK_TURN_Y | CAIRN_LOCK_TURN_Z)

/* What a character has beyond its body. */
typedef struct cairn_character {
    cairn_character_input input;
    cairn_body_handle ground; /* zeroed in the air; the body may have gone since */
    cairn_vec3 ground_velocity;
    cairn_vec3 ground_normal;
} cairn_character;

/* An awake character, as it was before the solver. */
typedef struct cairn_walker {
    uint32_t slot;
    cairn_character_state state;
    float rest_time;
    cairn_vec3 solved_velocity; /* and after it */
    cairn_vec3 solved_shift;
} cairn_walker;

/* A body's load before a character pushed it. */
typedef struct cairn_saved_load {
    uint32_t slot;
    cairn_twist load;
} cairn_saved_load;

/* A zeroed one is empty. All but `count` is working memory. */
typedef struct cairn_characters {
    uint32_t count;
    CAIRN_ARRAY(cairn_walker) walkers;
    CAIRN_ARRAY(cairn_saved_load) pushed;
    cairn_sorted_list neighbours;
    cairn_index_array near;
    CAIRN_ARRAY(cairn_obstacle) obstacles;
} cairn_characters;

/* ---- character.c ---- */

/* Whether its input and its ground's figures are in range, and it is upright. */
bool cairn_character_is_sound(const cairn_character *character, cairn_quat rotation);

/* The mover knows a body by its handle, packed into an id. */
static inline uint64_t cairn_obstacle_id(cairn_body_handle body)
{
    return (uint64_t)body.generation << 32 | body.slot;
}

static inline cairn_body_handle cairn_obstacle_handle(uint64_t id)
{
    return (cairn_body_handle){(uint32_t)id, (uint32_t)(id >> 32)};
}

cairn_character_state cairn_character_load_state(const cairn_body *body);
void cairn_character_store_state(cairn_body *body, const cairn_character_state *state);

/* Its gravity includes the force on the body. It has no way to find obstacles yet. */
cairn_capsule_mover cairn_character_mover(const cairn_physics *physics, const cairn_body *body);

/* Before the broad phase: gives each awake character the velocity that its input asks for. */
void cairn_characters_steer(cairn_physics *physics);

/* Whether a body is a character that walks on `ground`, with no dynamic body or joint near enough
 * to pass a force between the two. The narrow phase then leaves their contact as it is, unsolved.
 */
bool cairn_character_walks_alone(const cairn_physics *physics, uint32_t slot, uint32_t ground);

/* A character's solid pairs with dynamic bodies, keyed by those bodies' slots. The order of a
 * body's own list is not kept by a snapshot, so no result may follow it. Good until the next call.
 */
const cairn_sorted_list *cairn_character_list_neighbours(cairn_physics *physics, uint32_t slot,
                                                         bool with_characters);

void cairn_characters_free(cairn_characters *characters);

/* ---- push.c ---- */

/* Before the solver: lists the walkers, and turns their walking into dynamic bodies into forces. */
void cairn_characters_push(cairn_physics *physics);

/* ---- move.c ---- */

/* After every other body has moved: replaces the solver's result for each walker by the mover's. */
void cairn_characters_move(cairn_physics *physics);

/* The invariants of bodies, their slots and the awake set. */
#include "server/physics/bodies/divergence.h"
#include "server/physics/validate/validate.h"

static bool validate_body(const cairn_physics *physics, uint32_t slot, cairn_error *error)
{
    const cairn_body *body = &physics->bodies.items[slot];
    const bool awake = physics->nodes.items[slot].flags & CAIRN_BODY_IS_AWAKE;
    REQUIRE(cairn_body_is_sound(body), "body %u: its pose or velocity is not sound", slot);
    REQUIRE(vec3_length(body->velocity.linear) <= CAIRN_LENGTH_TOLERANCE * CAIRN_MAX_SPEED &&
                vec3_length(body->velocity.angular) <=
                    CAIRN_LENGTH_TOLERANCE * CAIRN_MAX_ANGULAR_SPEED,
            "body %u: is over a speed limit", slot);
    REQUIRE(cairn_is_dynamic(physics, slot) == (body->properties.type == CAIRN_BODY_DYNAMIC),
            "body %u: its flags disagree with its type", slot);
    REQUIRE((body->character != NULL) == body->properties.is_character,
            "body %u: its character disagrees with its properties", slot);
    REQUIRE(!body->character || (cairn_character_is_sound(body->character, body->rotation) &&
                                 vec3_is_zero(body->velocity.angular)),
            "body %u: is a character that is not sound, or not upright", slot);
    REQUIRE(awake || cairn_twist_is_zero(body->velocity), "body %u: moves but is not awake", slot);
    REQUIRE(!awake || physics->slots.items[slot].in_awake_set,
            "body %u: is awake but not in the awake set", slot);
    return true;
}

static bool validate_lists(const cairn_physics *physics, uint32_t flagged_awake, cairn_error *error)
{
    REQUIRE(physics->awake.count == flagged_awake, "awake set: has %u bodies, not %u",
            physics->awake.count, flagged_awake);
    for (uint32_t i = 0; i < physics->awake.count; i++) {
        const uint32_t slot = cairn_awake_slot(physics, i);
        REQUIRE(slot < physics->slots.count && physics->slots.items[slot].in_awake_set,
                "awake set: body %u does not belong", slot);
    }
    REQUIRE(physics->stats.bodies + physics->free_bodies.count == physics->bodies.count,
            "bodies: the free list has the wrong length");
    for (uint32_t i = 0; i < physics->free_bodies.count; i++) {
        const uint32_t slot = physics->free_bodies.items[i];
        REQUIRE(slot < physics->bodies.count && !cairn_body_is_live(physics, slot),
                "body %u: is on the free list but not free", slot);
    }
    return true;
}

bool cairn_validate_bodies(const cairn_physics *physics, cairn_error *error)
{
    cairn_physics_stats found = {0};
    uint32_t flagged_awake = 0;
    uint32_t characters = 0;
    for (uint32_t slot = 0; slot < physics->bodies.count; slot++) {
        const bool live = cairn_body_is_live(physics, slot);
        REQUIRE(live == (physics->slots.items[slot].generation % 2 == 1),
                "body %u: its generation disagrees with its use", slot);
        if (live && !validate_body(physics, slot, error)) {
            return false;
        }
        found.bodies += live;
        characters += physics->bodies.items[slot].character != NULL;
        found.dynamic_bodies += cairn_is_dynamic(physics, slot);
        found.awake_bodies += cairn_is_dynamic(physics, slot) && !cairn_is_asleep(physics, slot);
        flagged_awake += physics->slots.items[slot].in_awake_set;
    }
    REQUIRE(found.bodies == physics->stats.bodies &&
                found.dynamic_bodies == physics->stats.dynamic_bodies &&
                found.awake_bodies == physics->stats.awake_bodies,
            "bodies: the statistics do not count %u, %u dynamic and %u awake", found.bodies,
            found.dynamic_bodies, found.awake_bodies);
    REQUIRE(characters == physics->characters.count, "characters: there are %u, not %u", characters,
            physics->characters.count);
    return validate_lists(physics, flagged_awake, error);
}

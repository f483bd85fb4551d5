/* The validators behind cairn_physics_validate. Each relies on those above it. */
#pragma once

#include "server/physics/state.h"

/* Returns false from the validator, with this message, unless the invariant holds. */
#define REQUIRE(condition, ...)                                                                    \
    if (!(condition)) {                                                                            \
        return cairn_fail(error, CAIRN_ERROR_BAD_REQUEST, __VA_ARGS__);                            \
    }

bool cairn_validate_bodies(const cairn_physics *physics, cairn_error *error);
bool cairn_validate_joints(const cairn_physics *physics, cairn_error *error);
bool cairn_validate_contacts(const cairn_physics *physics, cairn_error *error);
bool cairn_validate_islands(const cairn_physics *physics, cairn_error *error);
bool cairn_validate_broadphase(const cairn_physics *physics, cairn_error *error);

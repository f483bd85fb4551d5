#include "server/physics/validate/validate.h"

bool cairn_physics_validate(const cairn_physics *physics, cairn_error *error)
{
    return cairn_validate_bodies(physics, error) && cairn_validate_joints(physics, error) &&
           cairn_validate_contacts(physics, error) && cairn_validate_islands(physics, error) &&
           cairn_validate_broadphase(physics, error);
}

#include "server/world/definition/mass_distribution.h"

bool cairn_mass_distribution_read(cairn_mass_distribution *distribution, cairn_fields in)
{
    *distribution =
        (cairn_mass_distribution){.has_center = cairn_field(in, "center_of_mass") != NULL,
                                  .has_inertia = cairn_field(in, "inertia") != NULL,
                                  .inertia_rotation = CAIRN_QUAT_IDENTITY};
    return cairn_read_vector(in, "center_of_mass", &distribution->center) &&
           cairn_read_vector(in, "inertia", &distribution->inertia) &&
           cairn_read_rotation(in, "inertia_rotation", &distribution->inertia_rotation);
}

bool cairn_mass_patch_read(cairn_mass_patch *patch, cairn_fields in)
{
    const bool removes_inertia = cairn_field_is_nil(in, "inertia");
    patch->sets_center =
        cairn_field(in, "center_of_mass") || cairn_field_is_nil(in, "center_of_mass");
    patch->sets_inertia = cairn_field(in, "inertia") || removes_inertia;
    patch->sets_rotation = cairn_field(in, "inertia_rotation") ||
                           cairn_field_is_nil(in, "inertia_rotation") || removes_inertia;
    return cairn_mass_distribution_read(&patch->value, in);
}

void cairn_mass_patch_apply(const cairn_mass_patch *patch, cairn_mass_distribution *distribution)
{
    if (patch->sets_center) {
        distribution->has_center = patch->value.has_center;
        distribution->center = patch->value.center;
    }
    if (patch->sets_inertia) {
        distribution->has_inertia = patch->value.has_inertia;
        distribution->inertia = patch->value.inertia;
    }
    if (patch->sets_rotation) {
        distribution->inertia_rotation = patch->value.inertia_rotation;
    }
}

void cairn_mass_distribution_write_keys(cairn_map_builder *map,
                                        const cairn_mass_distribution *distribution)
{
    if (distribution->has_center) {
        cairn_write_vec3(cairn_map_key(map, "center_of_mass"), distribution->center);
    }
    if (distribution->has_inertia) {
        cairn_write_vec3(cairn_map_key(map, "inertia"), distribution->inertia);
    }
    if (!vec3_is_zero(quat_vector(distribution->inertia_rotation))) {
        cairn_write_quat(cairn_map_key(map, "inertia_rotation"), distribution->inertia_rotation);
    }
}

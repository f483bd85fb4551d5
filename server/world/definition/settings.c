#include "server/world/definition/settings.h"

#include "server/world/definition/map_builder.h"

static bool read_sleep(cairn_fields in, cairn_sleep_settings *sleep)
{
    return cairn_fields_check(in, (cairn_keys){NULL, "enabled linear angular time", NULL}) &&
           cairn_read_bool(in, "enabled", &sleep->enabled) &&
           cairn_read_float(in, "linear", &sleep->linear) &&
           cairn_read_float(in, "angular", &sleep->angular) &&
           cairn_read_float(in, "time", &sleep->time);
}

static bool read_bounds(cairn_fields in, cairn_world_bounds *bounds)
{
    const double edge = CAIRN_MAX_COORDINATE;
    *bounds = (cairn_world_bounds){true, {-edge, -edge, -edge}, {edge, edge, edge}};
    if (!cairn_fields_check(in, (cairn_keys){NULL, "min max", NULL}) ||
        !cairn_read_point(in, "min", &bounds->min) || !cairn_read_point(in, "max", &bounds->max)) {
        return false;
    }
    return (bounds->min.x < bounds->max.x && bounds->min.y < bounds->max.y &&
            bounds->min.z < bounds->max.z) ||
           cairn_refuse(in.error, "max: must be above min on every axis");
}

bool cairn_world_settings_read(cairn_world_settings *settings, cairn_fields in)
{
    *settings = (cairn_world_settings){.physics = cairn_physics_default_settings()};
    if (!in.map) {
        return true;
    }
    const cairn_fields sleep = cairn_fields_at(in, "sleep");
    const cairn_fields bounds = cairn_fields_at(in, "bounds");
    return cairn_fields_check(in,
                              (cairn_keys){NULL, "gravity bounce_threshold sleep bounds", NULL}) &&
           cairn_read_vector(in, "gravity", &settings->physics.gravity) &&
           cairn_read_float(in, "bounce_threshold", &settings->physics.bounce_threshold) &&
           (!sleep.map || read_sleep(sleep, &settings->physics.sleep) ||
            cairn_fault_within(in.error, "sleep")) &&
           (!bounds.map || read_bounds(bounds, &settings->bounds) ||
            cairn_fault_within(in.error, "bounds")) &&
           cairn_physics_check_settings(&settings->physics, in.error);
}

void cairn_world_settings_write(cairn_buffer *out, const cairn_world_settings *settings)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_vec3(cairn_map_key(&map, "gravity"), settings->physics.gravity);
    if (settings->physics.bounce_threshold != cairn_physics_default_settings().bounce_threshold) {
        cairn_write_float(cairn_map_key(&map, "bounce_threshold"),
                          settings->physics.bounce_threshold);
    }
    cairn_map_builder sleep = cairn_map_open(cairn_map_key(&map, "sleep"));
    cairn_write_bool(cairn_map_key(&sleep, "enabled"), settings->physics.sleep.enabled);
    cairn_write_float(cairn_map_key(&sleep, "linear"), settings->physics.sleep.linear);
    cairn_write_float(cairn_map_key(&sleep, "angular"), settings->physics.sleep.angular);
    cairn_write_float(cairn_map_key(&sleep, "time"), settings->physics.sleep.time);
    cairn_map_close(&sleep);
    if (settings->bounds.enabled) {
        cairn_map_builder bounds = cairn_map_open(cairn_map_key(&map, "bounds"));
        cairn_write_position(cairn_map_key(&bounds, "min"), settings->bounds.min);
        cairn_write_position(cairn_map_key(&bounds, "max"), settings->bounds.max);
        cairn_map_close(&bounds);
    }
    cairn_map_close(&map);
}

#include "server/world/definition/faceted_shape.h"

#include "proto/schema/shape.h"
#include "server/world/definition/map_builder.h"

void cairn_write_triangles(cairn_buffer *out, const cairn_shape_def *def)
{
    cairn_write_array(out, def->triangle_count);
    for (uint32_t i = 0; i < def->triangle_count; i++) {
        cairn_write_array(out, 3);
        cairn_write_uint(out, def->triangles[i].a);
        cairn_write_uint(out, def->triangles[i].b);
        cairn_write_uint(out, def->triangles[i].c);
    }
}

void cairn_write_faceted_shape(cairn_buffer *out, const cairn_shape_def *def)
{
    cairn_map_builder map = cairn_map_open(out);
    cairn_write_string(cairn_map_key(&map, "type"), CAIRN_SHAPE_TYPE_NAMES[def->type]);
    cairn_write_array(cairn_map_key(&map, def->type == CAIRN_SHAPE_HULL ? "points" : "vertices"),
                      def->point_count);
    for (uint32_t i = 0; i < def->point_count; i++) {
        cairn_write_vec3(out, def->points[i]);
    }
    if (def->triangle_count > 0) {
        cairn_write_triangles(cairn_map_key(&map, "triangles"), def);
    }
    cairn_map_close(&map);
}

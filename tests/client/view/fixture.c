#include "tests/client/view/fixture.h"

cairn_client_shape cairn_fixture_box(double x, double y, double z)
{
    return (cairn_client_shape){.type = CAIRN_CLIENT_SHAPE_BOX,
                                .size = {x, y, z},
                                .reach = sqrt(x * x + y * y + z * z) / 2};
}

cairn_client_shape cairn_fixture_round(cairn_client_shape_type type, double radius, double length)
{
    const double reach =
        type == CAIRN_CLIENT_SHAPE_CYLINDER ? hypot(radius, length / 2) : radius + length / 2;
    return (cairn_client_shape){.type = type, .radius = radius, .length = length, .reach = reach};
}

cairn_client_shape cairn_fixture_octahedron(void)
{
    static const float points[] = {1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1, 0, 0, 0, 1, 0, 0, -1};
    static const uint32_t corners[] = {0, 2, 4, 2, 1, 4, 1, 3, 4, 3, 0, 4,
                                       2, 0, 5, 1, 2, 5, 3, 1, 5, 0, 3, 5};
    return (cairn_client_shape){.type = CAIRN_CLIENT_SHAPE_HULL,
                                .vertices = points,
                                .vertex_count = 6,
                                .triangles = corners,
                                .triangle_count = 8,
                                .hash = 8,
                                .reach = 1};
}

size_t cairn_fixture_add(cairn_fixture *fixture, const char *name, cairn_client_shape shape,
                         cairn_client_vector position)
{
    const size_t index = fixture->frame.body_count++;
    fixture->shapes[index] = shape;
    fixture->definitions[index] = (cairn_client_definition){
        .name = name, .color = CAIRN_CLIENT_NO_COLOR, .shape = &fixture->shapes[index]};
    fixture->bodies[index] = (cairn_client_body){
        index + 1, position, {0, 0, 0, 1}, .definition = &fixture->definitions[index]};
    fixture->frame.bodies = fixture->bodies;
    fixture->frame.ready = true;
    fixture->frame.roster++;
    return index;
}

size_t cairn_fixture_add_static(cairn_fixture *fixture, cairn_client_shape shape,
                                cairn_client_vector position)
{
    const size_t index = cairn_fixture_add(fixture, NULL, shape, position);
    fixture->definitions[index].type = CAIRN_CLIENT_STATIC;
    return index;
}

size_t cairn_fixture_add_ground(cairn_fixture *fixture)
{
    return cairn_fixture_add_static(fixture, cairn_fixture_box(400, 2, 400),
                                    (cairn_client_vector){0, -1, 0});
}

cairn_view_scene cairn_fixture_scene(const cairn_fixture *fixture)
{
    cairn_view_scene scene = cairn_view_scene_make();
    cairn_view_scene_update(&scene, &fixture->frame, 0);
    return scene;
}

cairn_viewpoint cairn_fixture_viewpoint(cairn_position target, float distance)
{
    const cairn_camera camera = {.target = target, .distance = distance};
    return cairn_camera_viewpoint(&camera, (cairn_point){800, 600});
}

/* What a frame says of its bodies. */
#include "tests/client/lib/model/checks.h"
#include "tests/client/lib/model/mock.h"

/* Adds or redefines a body at the next tick, and shows it at once. */
static const cairn_client_definition *define(cairn_mock *mock, int id, const char *keys)
{
    const int tick = (int)cairn_mock_info(mock)->tick + 1;
    cairn_mock_send(mock,
                    "{'type': 'state', 'seq': %d, 'tick': %d, 'added': [{'id': %d, %s}],"
                    " 'bodies': [[%d, 0, 0, 0, 0, 0, 0, 1, 0]]}",
                    tick + 1, tick, id, keys, id);
    cairn_client_set_interpolation(mock->client, CAIRN_CLIENT_NEWEST);
    cairn_client_sample(mock->client);
    const cairn_client_body *body = cairn_client_find(mock->client, (uint64_t)id);
    cr_assert_not_null(body, "%s", cairn_mock_info(mock)->reason);
    return body->definition;
}

static void open_with_ball(cairn_mock *mock)
{
    cairn_mock_open_welcomed(mock, (cairn_client_options){0});
    cairn_mock_send_ball(mock, 0, 0);
}

Test(definition, properties_are_read_and_may_be_replaced)
{
    cairn_mock mock;
    open_with_ball(&mock);
    const cairn_client_definition *gate =
        define(&mock, 2,
               "'name': 'gate', 'type': 'static', 'color': '#Aa5533', 'sensor': true,"
               " 'data': {'team': 3}, 'shape': {'type': 'box', 'size': [2, 4, 4]}");
    cr_assert(gate->type == CAIRN_CLIENT_STATIC && gate->color == 0xaa5533 && gate->sensor);
    cr_assert_eq(cairn_client_value_unsigned(cairn_client_value_get(gate->data, "team"), 0), 3);
    cr_assert(gate->shape->size.y == 4 && gate->shape->reach == 3);
    cr_assert_eq(cairn_client_find_named(mock.client, "gate")->id, 2);
    const cairn_client_frame before = *cairn_client_sample(mock.client);
    cr_assert_eq(before.awake_count, 1);

    gate = define(&mock, 2, "'color': 'red', 'shape': {'type': 'sphere', 'radius': 1}");
    cr_assert(!gate->name && gate->color == CAIRN_CLIENT_NO_COLOR && gate->data.size == 0);
    cr_assert_null(cairn_client_find_named(mock.client, "gate"));
    cr_assert_eq(gate->shape->hash, cairn_client_find(mock.client, 1)->definition->shape->hash);
    const cairn_client_frame *after = cairn_client_sample(mock.client);
    cr_assert(after->awake_count == 2 && after->roster != before.roster);
    cairn_mock_close(&mock);
}

Test(definition, a_compound_gives_its_children_and_their_meshes)
{
    cairn_mock mock;
    open_with_ball(&mock);
    const cairn_client_shape *shape =
        define(&mock, 2,
               "'shape': {'type': 'compound', 'children': ["
               "{'position': [0, 5, 0], 'shape': {'type': 'capsule', 'radius': 1, 'length': 2}},"
               "{'rotation': [0, 2, 0, 0], 'shape': {'type': 'mesh', 'triangles': [[2, 1, 0]],"
               " 'vertices': [[0, 0, 0], [1, 0, 0], [0, 0, 3]]}}]}")
            ->shape;
    cr_assert(shape->child_count == 2 && shape->reach == 7);
    cr_assert_eq(shape->children[1].rotation.y, 1);
    const cairn_client_shape *mesh = shape->children[1].shape;
    cr_assert(mesh->vertex_count == 3 && mesh->vertices[8] == 3);
    cr_assert(mesh->triangle_count == 1 && mesh->triangles[0] == 2);
    cr_assert_neq(mesh->hash, shape->children[0].shape->hash);
    cairn_mock_close(&mock);
}

Test(definition, a_frame_outlives_whatever_arrives_before_the_next_sample)
{
    cairn_mock mock;
    open_with_ball(&mock);
    const cairn_client_frame *frame = cairn_client_sample(mock.client);
    cairn_mock_send(&mock, "{'type': 'state', 'seq': 9, 'tick': 0, 'epoch': 2, 'full': true}");
    cairn_mock_hang_up(&mock);
    cr_assert_eq(frame->body_count, 1);
    cr_assert_str_eq(cairn_client_find(mock.client, 1)->definition->name, "ball");
    cairn_mock_close(&mock);
}

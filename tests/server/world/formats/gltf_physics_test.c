#include "tests/server/world/formats/levels.h"

/* Around the keys of a node's extension. */
#define PHYSICS "'extensions': {'KHR_physics_rigid_bodies': {"
#define END "}}"
#define BOX_COLLIDER "'collider': {'geometry': {'shape': 0}}"
#define HINGED                                                                                     \
    "{'linearAxes': [0, 1, 2], 'min': 0, 'max': 0}, {'angularAxes': [0, 1], 'min': 0, 'max': 0}"

static void keep_warning(void *context, const char *message)
{
    cairn_buffer_printf(context, "%s\n", message);
}

/* `lists` are the extension's own. */
static rig open_physics(const char *nodes, const char *lists, cairn_buffer *warnings)
{
    cairn_scratch scratch = {0};
    cairn_buffer text = {0};
    cairn_buffer_printf(
        &text,
        "{'asset': {'version': '2.0'}, 'nodes': [%s], 'extensions': {'KHR_physics_rigid_bodies': "
        "{%s},'KHR_implicit_shapes': {'shapes': [{'type': 'box'}, {'type': 'sphere', 'sphere': "
        "{'radius': 0.25}}, {'type': 'plane'},{'type': 'cylinder', 'cylinder': {'height': 2, "
        "'radiusBottom': 1, 'radiusTop': 0}}]}}}",
        nodes, lists);
    cairn_world_config config = cairn_world_default_config();
    config.context = warnings;
    config.on_warning = warnings ? keep_warning : NULL;
    cairn_error error;
    cairn_world *world = cairn_world_load(level_write(&scratch, "a.gltf", cairn_buffer_text(&text)),
                                          &config, &error);
    cr_assert_not_null(world, "%s", error.message);
    cairn_buffer_free(&text);
    cairn_scratch_free(&scratch);
    return rig_adopt(world);
}

Test(gltf_physics, a_motion_gathers_the_colliders_below_it)
{
    rig test = open_physics(
        "{'name': 'cart', 'rotation': [0, 1, 0, 1], 'scale': [2, 2, 2], 'children': [1, "
        "2], " PHYSICS
        "'motion': {'mass': 7, 'linearVelocity': [1, 0, 0], 'centerOfMass': [0, -1, 0], "
        "'gravityFactor': 0},'collider': {'geometry': {'shape': 0}, 'physicsMaterial': 0}" END "},"
        "{'translation': [0, 1, 0], " PHYSICS
        "'collider': {'geometry': {'shape': 1}, 'physicsMaterial': 0}" END "},"
        "{'name': 'lift', 'translation': [9, 0, 0], 'scale': [1, -2, 3], " PHYSICS
        "'motion': {'isKinematic': true}, " BOX_COLLIDER END "}",
        "'physicsMaterials': [{'staticFriction': 0.25, 'dynamicFriction': 0.25, 'restitution': "
        "0.5}]",
        NULL);
    rig_expect_near(level_height(&test, 0, 0), 2.5, 1e-5);
    rig_expect_near(rig_get(&test, "cart", "velocity.2"), -1, 1e-6);
    const msgpack_object *bodies = rig_at(rig_do(&test, "{'op': 'export'}"), "bodies");
    cr_assert_eq(cairn_value_length(bodies), 2);
    cr_assert_eq(rig_number(bodies, "0.mass"), 7);
    cr_assert_eq(rig_number(bodies, "0.friction"), 0.25);
    cr_assert_eq(rig_number(bodies, "0.restitution"), 0.5);
    cr_assert_eq(rig_number(bodies, "0.center_of_mass.1"), -2);
    rig_expect_json(rig_at(bodies, "1.type"), "'kinematic'");
    rig_expect_json(rig_at(bodies, "1.shape"), "{'type': 'box', 'size': [2, 4, 6]}");
    rig_close(&test);
}

Test(gltf_physics, filters_decide_what_lands_and_a_trigger_rides_along)
{
    rig test = open_physics(
        "{" PHYSICS "'collider': {'geometry': {'shape': 2}, 'collisionFilter': 0}" END "},"
        "{'name': 'solid', 'translation': [0, 1, 0], 'children': [3], " PHYSICS
        "'motion': {}, " BOX_COLLIDER END "},"
        "{'name': 'ghost', 'translation': [3, 1, 0], " PHYSICS
        "'motion': {}, 'collider': {'geometry': {'shape': 0}, 'collisionFilter': 1}" END
        "},{'name': 'aura', 'translation': [0, 2, 0], " PHYSICS
        "'trigger': {'geometry': {'shape': 1}}" END "}",
        "'collisionFilters': [{'collisionSystems': ['land'], 'notCollideWithSystems': ['ghosts']}, "
        "{'collisionSystems': ['ghosts']}]",
        NULL);
    rig_step(&test, 90);
    rig_expect_near(rig_get(&test, "solid", "position.1"), 0.5, 0.01);
    rig_expect_near(rig_get(&test, "aura", "position.1"), 2.5, 0.01);
    cr_assert_lt(rig_get(&test, "ghost", "position.1"), -5);
    rig_close(&test);
}

#define ARM(keys)                                                                                  \
    "{'name': 'arm', 'translation': [1, 0, 0], 'children': [1], " PHYSICS                          \
    "'motion': {'mass': 1" keys "}, " BOX_COLLIDER END "},"
#define JOINT_TO(node) PHYSICS "'joint': {'connectedNode': " #node ", 'joint': 0}" END
#define HELD_BY_THE_WORLD "{'translation': [-1, 0, 0]}, {" JOINT_TO(1) "}"
#define HOLDING_THE_WORLD "{'translation': [-1, 0, 0], " JOINT_TO(2) "}, {}"

Test(gltf_physics, limits_and_drives_are_of_the_connected_node)
{
    static const struct {
        const char *nodes, *joint;
        double y;
    } CASES[] = {
        {ARM("") HELD_BY_THE_WORLD,
         "'limits': [" HINGED ", {'angularAxes': [2], 'min': -0.5, 'max': 0.1}]", -0.4794},
        {ARM("") HOLDING_THE_WORLD,
         "'limits': [" HINGED ", {'angularAxes': [2], 'min': -0.5, 'max': 0.1}]", -0.0998},
        {ARM("") HELD_BY_THE_WORLD,
         "'limits': [" HINGED ", {'angularAxes': [2], 'max': 0.5}], 'drives': [{'type': 'angular', "
         "'mode': 'force', 'axis': 2, 'velocityTarget': 1, 'damping': 900}]",
         0.4794},
        {ARM("") HELD_BY_THE_WORLD,
         "'limits': [{'linearAxes': [0, 1, 2], 'max': 0}, {'angularAxes': [1, 2], 'max': 0.5}]",
         -0.4794},
        {ARM(", 'inertiaDiagonal': [0, 0, 0]") HELD_BY_THE_WORLD,
         "'limits': [{'linearAxes': [0, 1, 2], 'min': 0, 'max': 2}]", -2},
        {ARM("") HELD_BY_THE_WORLD,
         "'limits': [{'linearAxes': [0, 2], 'max': 0}, {'angularAxes': [0, 1, 2], 'max': 0}], "
         "'drives': [{'type': 'linear', 'mode': 'force', 'axis': 1, 'positionTarget': 1, "
         "'stiffness': 98.1, 'damping': 20}]",
         0.9},
    };
    for (size_t i = 0; i < CAIRN_COUNT_OF(CASES); i++) {
        cairn_buffer lists = {0};
        cairn_buffer_printf(&lists, "'physicsJoints': [{%s}]", CASES[i].joint);
        rig test = open_physics(CASES[i].nodes, cairn_buffer_text(&lists), NULL);
        rig_step(&test, 120);
        const double y = rig_get(&test, "arm", "position.1");
        cr_assert_float_eq(y, CASES[i].y, 0.01, "case %zu: %g", i, y);
        rig_close(&test);
        cairn_buffer_free(&lists);
    }
}

Test(gltf_physics, each_kind_of_approximation_is_told_once)
{
    cairn_buffer warnings = {0};
    rig test =
        open_physics("{'name': 'cone', " PHYSICS "'collider': {'geometry': {'shape': 3}}" END "},"
                     "{'translation': [9, 0, 0], 'scale': [1, 8, 1], " PHYSICS
                     "'collider': {'geometry': {'shape': 1}}" END "}",
                     "", &warnings);
    rig_expect_near(level_height(&test, 0.5, 0), 0, 1e-4);
    rig_expect_near(level_height(&test, 9, 0), 2, 1e-4);
    cr_assert_str_eq(cairn_buffer_text(&warnings),
                     "a tapered or stretched round shape becomes a hull of 24 sides, first at "
                     "nodes[0] \"cone\"\n");
    cairn_buffer_free(&warnings);
    rig_close(&test);
}

#include "client/view/scene/framing.h"
#include "client/view/scene/joints.h"
#include "tests/client/view/fixture.h"

#include <criterion/criterion.h>
#include <stdio.h>

#define AT(...) ((cairn_client_vector){__VA_ARGS__})
#define CRATE cairn_fixture_box(1, 1, 1)

static bool is_cool(cairn_color color)
{
    return color.z > 1.5f * color.x;
}

Test(scene, a_sleeper_fades_to_blue_and_wakes_at_once)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "crate", CRATE, AT(0, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cr_assert_not(is_cool(scene.parts.items[0].color));

    world.bodies[0].asleep = true;
    cairn_view_scene_update(&scene, &world.frame, CAIRN_TINT_SECONDS / 2);
    cairn_fixture_add(&world, "late", CRATE, AT(3, 0, 0));
    world.bodies[1].asleep = true;
    cairn_view_scene_update(&scene, &world.frame, 0);
    cr_assert_float_eq(scene.objects.items[0].tint, 0.5, 1e-6, "a new roster keeps the fade");
    cr_assert(is_cool(scene.parts.items[1].color), "one that arrives asleep does not fade");
    cairn_view_scene_update(&scene, &world.frame, CAIRN_TINT_SECONDS);
    cr_assert(is_cool(scene.parts.items[0].color));

    world.bodies[0].asleep = false;
    cairn_view_scene_update(&scene, &world.frame, 0);
    cr_assert_not(is_cool(scene.parts.items[0].color));
    cairn_view_scene_free(&scene);
}

Test(scene, a_sleeper_keeps_its_own_colour_unless_all_are_tinted)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "crate", CRATE, AT(0, 0, 0));
    world.definitions[0].color = 0xff4000;
    world.bodies[0].asleep = true;
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cairn_view_scene_update(&scene, &world.frame, CAIRN_TINT_SECONDS);
    cr_assert_eq(scene.parts.items[0].color.x, 1);
    scene.tinting = CAIRN_TINT_ALL;
    cairn_view_scene_update(&scene, &world.frame, CAIRN_TINT_SECONDS);
    cr_assert(is_cool(scene.parts.items[0].color));
    cairn_view_scene_free(&scene);
}

Test(scene, a_ghost_changes_the_picture_only_when_it_comes_moves_or_goes)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "crate", CRATE, AT(0, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const struct {
        cairn_id id;
        double x;
        bool changes;
    } steps[] = {{1, 2, true}, {1, 2, false}, {1, 3, true}, {7, 3, true}, {7, 4, false}};
    for (size_t i = 0; i < CAIRN_COUNT_OF(steps); i++) {
        const uint64_t before = scene.revision;
        const cairn_ghost ghost = {steps[i].id, {{steps[i].x, 0, 0}, CAIRN_QUAT_IDENTITY}};
        cairn_view_scene_set_ghosts(&scene, &ghost, 1);
        cr_assert_eq(scene.revision != before, steps[i].changes, "step %zu", i);
        cr_assert(ghost.id != 1 || scene.ghost_parts.items[0].pose.position.x == steps[i].x);
    }
    cairn_view_scene_free(&scene);
}

Test(scene, the_revision_changes_only_with_the_picture)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "crate", CRATE, AT(0, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    uint64_t revision = scene.revision;
    cairn_view_scene_update(&scene, &world.frame, 0.1f);
    cairn_view_scene_set_joints(&scene, NULL, 0);
    cr_assert_eq(scene.revision, revision);

    world.bodies[0].position.x = 0.001;
    cairn_view_scene_update(&scene, &world.frame, 0.1f);
    cr_assert_neq(scene.revision, revision);
    revision = scene.revision;
    cairn_view_scene_select(&scene, 1);
    cr_assert(scene.parts.items[0].selected && scene.revision != revision);
    cairn_view_scene_select(&scene, CAIRN_NO_ID);
    cr_assert_not(scene.parts.items[0].selected);
    cairn_view_scene_free(&scene);
}

Test(scene, nested_children_are_placed_through_every_turn)
{
    const cairn_client_rotation quarter_about_z = {0, 0, sqrtf(0.5f), sqrtf(0.5f)};
    const cairn_client_shape leaf = CRATE;
    const cairn_client_child inner_child = {&leaf, {1, 0, 0}, {0, 0, 0, 1}};
    const cairn_client_shape inner = {
        .type = CAIRN_CLIENT_SHAPE_COMPOUND, .children = &inner_child, .child_count = 1};
    const cairn_client_shape unknown = {.type = CAIRN_CLIENT_SHAPE_UNKNOWN};
    const cairn_client_child children[] = {{&inner, {2, 0, 0}, quarter_about_z},
                                           {&unknown, {0, 0, 0}, {0, 0, 0, 1}}};
    cairn_fixture world = {0};
    cairn_fixture_add(&world, NULL,
                      (cairn_client_shape){.type = CAIRN_CLIENT_SHAPE_COMPOUND,
                                           .children = children,
                                           .child_count = 2},
                      AT(10, 0, 0));
    world.bodies[0].rotation = quarter_about_z;
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cr_assert_eq(scene.parts.count, 1);
    cr_assert_float_eq(scene.parts.items[0].pose.position.x, 9, 1e-5);
    cr_assert_float_eq(scene.parts.items[0].pose.position.y, 2, 1e-5);
    cairn_view_scene_free(&scene);
}

Test(scene, a_hull_keeps_its_model_only_while_it_lives)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, NULL, cairn_fixture_octahedron(), AT(0, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    for (uint64_t hash = 100; hash < 200; hash++) {
        world.shapes[0].hash = hash;
        world.frame.roster++;
        cairn_view_scene_update(&scene, &world.frame, 0);
    }
    cr_assert_leq(scene.models.slots.count, CAIRN_UNIT_MODEL_COUNT + 2);
    cairn_view_scene_free(&scene);
}

Test(scene, roles_and_colours_follow_the_definitions)
{
    cairn_fixture world = {0};
    cairn_fixture_add_ground(&world);
    cairn_fixture_add_static(&world, cairn_fixture_box(1, 10, 30), AT(0, 5, 0));
    world.definitions[cairn_fixture_add_static(&world, CRATE, AT(0, 0, 0))].sensor = true;
    world.definitions[cairn_fixture_add(&world, "own", CRATE, AT(0, 0, 0))].color = 0xff0000;
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const cairn_view_part *parts = scene.parts.items;
    cr_assert(scene.has_ground && parts[0].gridded && !parts[0].casts_shadow);
    cr_assert(!parts[1].gridded && parts[1].casts_shadow && !parts[1].transparent);
    cr_assert(parts[2].transparent);
    cr_assert(parts[3].color.x == 1 && parts[3].color.y == 0 && parts[3].color.z == 0);
    cairn_view_scene_free(&scene);
}

Test(palette, groups_get_different_families_and_only_so_many_are_remembered)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "crate.1", CRATE, AT(0, 0, 0));
    cairn_palette palette = {0};
    const cairn_color crate = cairn_palette_color(&palette, &world.bodies[0], false);
    world.definitions[0].name = "crate_20";
    cr_assert(vec3_is_zero(vec3_sub(cairn_palette_color(&palette, world.bodies, false), crate)));
    world.definitions[0].name = "ball";
    cr_assert_gt(vec3_length(vec3_sub(cairn_palette_color(&palette, world.bodies, false), crate)),
                 0.3);

    char name[3];
    world.definitions[0].name = name;
    for (int i = 0; i < 26 * 26; i++) {
        snprintf(name, sizeof name, "%c%c", 'a' + i / 26, 'a' + i % 26);
        cairn_palette_color(&palette, world.bodies, false);
    }
    cr_assert_eq(palette.family_of_group.count, CAIRN_PALETTE_MAX_GROUPS);
    cairn_palette_free(&palette);
}

Test(framing, leaves_out_the_ground_and_outliers_but_takes_in_near_scenery)
{
    cairn_fixture world = {0};
    cairn_view_bounds bounds;
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cr_assert_not(cairn_view_scene_bounds_of_interest(&scene, &bounds));

    cairn_fixture_add_ground(&world);
    for (int i = 0; i < 100; i++) {
        cairn_fixture_add(&world, NULL, CRATE, AT(i % 10, floor(i / 10.0), 0));
    }
    cairn_fixture_add(&world, "outlier", CRATE, AT(150, 0, 0));
    cairn_fixture_add_static(&world, CRATE, AT(-5, 0, 0));
    cairn_fixture_add_static(&world, CRATE, AT(0, 0, 190));
    cairn_view_scene_update(&scene, &world.frame, 0);
    cr_assert(cairn_view_scene_bounds_of_interest(&scene, &bounds));
    cr_assert(bounds.low.x == -5.5 && bounds.high.x == 9.5);
    cr_assert(bounds.high.y == 9.5 && bounds.high.z == 0.5);
    cairn_view_scene_free(&scene);
}

Test(framing, only_an_occluding_wall_becomes_transparent)
{
    cairn_fixture world = {0};
    cairn_fixture_add_static(&world, cairn_fixture_box(20, 20, 1), AT(0, 0, 10));
    cairn_fixture_add_static(&world, cairn_fixture_box(20, 20, 1), AT(0, 0, -10));
    cairn_fixture_add_static(&world, cairn_fixture_box(8, 8, 8), AT(0, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    const cairn_view_part *parts = scene.parts.items;
    const cairn_viewpoint outside = cairn_fixture_viewpoint((cairn_position){0}, 30);
    cairn_view_scene_fade_occluders(&scene, &outside);
    cr_assert(parts[0].transparent && !parts[1].transparent && !parts[2].transparent);

    const cairn_viewpoint inside = cairn_fixture_viewpoint((cairn_position){0}, 8);
    cairn_view_scene_fade_occluders(&scene, &inside);
    cr_assert_not(parts[0].transparent);
    cairn_view_scene_free(&scene);
}

Test(joints, a_rod_spans_its_anchors_while_its_bodies_are_there)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "bob", CRATE, AT(3, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cairn_shown_joint joint = {.look = CAIRN_JOINT_LOOK_ROD, .a = 1, .anchor_b = {0, 4, 0}};
    cairn_view_scene_set_joints(&scene, &joint, 1);
    const cairn_view_part *rod = &scene.joint_parts.items[0];
    const cairn_position top = position_add(
        rod->pose.position, quat_rotate(rod->pose.rotation, (cairn_vec3){0, rod->scale.y, 0}));
    cr_assert_float_eq(rod->scale.y, 2.5, 1e-5);
    cr_assert_lt(vec3_length(position_sub(top, joint.anchor_b)), 1e-5);

    joint.b = 7;
    cairn_view_scene_set_joints(&scene, &joint, 1);
    cr_assert_eq(scene.joint_parts.count, 0);
    cairn_view_scene_free(&scene);
}

Test(joints, a_wheels_strut_stands_along_its_suspension)
{
    cairn_fixture world = {0};
    cairn_fixture_add(&world, "wheel", CRATE, AT(0, 0, 0));
    cairn_view_scene scene = cairn_fixture_scene(&world);
    cairn_shown_joint joint = {.look = CAIRN_JOINT_LOOK_STRUT,
                               .a = 1,
                               .axis = {1, 0, 0},
                               .rotation_b = {0.7071068f, 0, 0, 0.7071068f}}; /* y to z */
    cairn_view_scene_set_joints(&scene, &joint, 1);
    cr_assert_eq(scene.joint_parts.count, 3);
    const cairn_position top = scene.joint_parts.items[2].pose.position;
    cr_assert(top.z > 0.5 && fabs(top.y) < 1e-5);

    joint.look = CAIRN_JOINT_LOOK_CROSS;
    cairn_view_scene_set_joints(&scene, &joint, 1);
    const cairn_quat second = scene.joint_parts.items[1].pose.rotation;
    cr_assert_float_eq(fabsf(quat_rotate(second, (cairn_vec3){0, 1, 0}).z), 1, 1e-5);
    cairn_view_scene_free(&scene);
}

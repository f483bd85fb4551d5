#include "tests/server/world/rig.h"

#include "common/containers/array.h"

typedef struct fault {
    const char *text;
    const char *message;
} fault;

static void expect_faults(const char *before, const char *after, const fault *faults, size_t count)
{
    const cairn_world_config config = cairn_world_default_config();
    for (size_t i = 0; i < count; i++) {
        cairn_buffer scene = {0};
        cairn_error error;
        cairn_buffer_printf(&scene, "%s%s%s", before, faults[i].text, after);
        cr_assert_null(rig_try_load(cairn_buffer_text(&scene), &config, &error), "loaded: %s",
                       faults[i].text);
        rig_expect_message(&error, faults[i].message);
        cairn_buffer_free(&scene);
    }
}

Test(scene, needs_only_bodies_and_has_the_documented_defaults)
{
    rig test = rig_open("{'bodies': [{" CUBE "}]}");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'export'}"), "world"),
                    "{'gravity': [0, -9.81, 0], 'sleep': {'enabled': true, 'linear': 0.05, "
                    "'angular': 0.05, 'time': 0.5}}");
    rig_expect_json(rig_do(&test, "{'op': 'describe', 'body': 1}"),
                    "{'id': 1, 'mass': 1000, 'body': {" CUBE ", 'position': [0, 0, 0]}}");
    rig_close(&test);
}

Test(scene, every_body_key_is_kept)
{
#define EVERY_KEY                                                                                  \
    "{'name': 'a', " BALL ", 'position': [4999.125, 2, 3], 'rotation': [0, 1, 0, 0], "             \
    "'velocity': [1, 0, 0], 'angular_velocity': [0, 2, 0], 'type': 'kinematic', 'mass': 7, "       \
    "'friction': 0.1, 'restitution': 0.2, 'rolling_resistance': 0.3, 'linear_damping': 0.4, "      \
    "'angular_damping': 0.5, 'can_sleep': false, 'sensor': true, 'group': 2, 'mask': 5, "          \
    "'locks': ['y', 'rotation_x'], 'kinematic_contacts': true, "                                   \
    "'color': '#A0b1c2', 'data': {'team': [1, 'red']}}"
    rig test = rig_open("{'bodies': [" EVERY_KEY "]}");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 'a'}"), "body"), EVERY_KEY);
    rig_close(&test);
}

Test(scene, repeat_counts_x_then_z_then_y_along_the_worlds_axes)
{
    rig test = rig_open("{'bodies': [{'name': 'c', 'position': [1, 1, 1], 'rotation': [0, 1, 0, 1],"
                        "'repeat': {'count': [2, 4, 3], 'step': [10, 20, -30]}, " CUBE "}]}");
    cr_assert_eq(cairn_world_get_figures(test.world).bodies, 24);
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'get', 'body': 'c.1'}"), "position"),
                    "[11, 1, 1]");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'get', 'body': 'c.2'}"), "position"),
                    "[1, 1, -29]");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'get', 'body': 'c.23'}"), "position"),
                    "[11, 61, -59]");
    cr_assert_eq(rig_get(&test, "c.23", "id"), 24);
    rig_expect_near(rig_get(&test, "c.0", "rotation.1"), sqrt(0.5), 1e-6);
    rig_close(&test);
}

Test(scene, every_shape_has_its_mass)
{
    rig test = rig_open(
        "{'bodies': [{" BALL "}, {'density': 2, 'shape': {'type': 'box', 'size': [1, 2, 3]}},"
        "{'shape': {'type': 'capsule', 'radius': 1, 'length': 2}},"
        "{'shape': {'type': 'cylinder', 'radius': 1, 'length': 2}},"
        "{'shape': {'type': 'hull', 'points': [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}},"
        "{'shape': {'type': 'compound', 'children': [{" CUBE "}, {'position': [2, 0, 0], " CUBE
        "}]}}]}");
    const double masses[] = {500 * M_PI / 3, 12, 1e4 * M_PI / 3, 2000 * M_PI, 1000.0 / 6, 2000};
    for (size_t i = 0; i < CAIRN_COUNT_OF(masses); i++) {
        rig_expect_near(rig_number(rig_do(&test, "{'op': 'describe', 'body': %zu}", i + 1), "mass"),
                        masses[i], 0.01);
    }
    rig_close(&test);
}

Test(scene, a_whole_number_may_be_written_as_a_real)
{
    rig test = rig_open(
        "{'version': 1.0, 'bodies': [{'type': 'static', 'group': 2.0, 'shape': {'type': 'mesh',"
        "'vertices': [[0, 0, 0], [0, 0, 1], [1, 0, 0]], 'triangles': [[0.0, 1.0, 2.0]]}}]}");
    rig_expect_json(rig_at(rig_do(&test, "{'op': 'describe', 'body': 1}"), "body.shape.triangles"),
                    "[[0, 1, 2]]");
    rig_close(&test);
}

Test(scene, a_body_may_start_asleep_unless_sleep_is_off)
{
    cairn_world_config config = cairn_world_default_config();
    for (int off = 0; off < 2; off++) {
        config.no_sleep = off;
        rig test = rig_open_with(
            "{" WEIGHTLESS ", 'bodies': [{'name': 'a', 'asleep': true, " CUBE "}]}", &config);
        cr_assert_eq(rig_get(&test, "a", "asleep"), !off);
        rig_step(&test, 60);
        cr_assert_eq(rig_get(&test, "a", "asleep"), !off);
        rig_close(&test);
    }
}

Test(scene, faults_of_the_document_name_their_path)
{
    static const fault FAULTS[] = {
        {"[]", "the scene: must be a map, not an array"},
        {"{}", "bodies: missing"},
        {"{'bodies': {}}", "bodies: must be a list"},
        {"{'bodies': [1]}", "bodies[0]: must be a map"},
        {"{'bodies': [{}]}", "bodies[0].shape: missing"},
        {"{'Bodies': []}", "Bodies: unknown key; did you mean 'bodies'?"},
        {"{'bodies': [], 'a\\nb': 1}", "'a\\nb': unknown key"},
        {"{'version': 2, 'future': 1}", "version: is 2"},
        {"{'bodies': [], 'world': {'gravity': [0, 1e9, 0]}}", "world.gravity"},
        {"{'bodies': [], 'world': {'sleep': {'tim': 1}}}", "world.sleep.tim: unknown key"},
        {"{'bodies': [], 'world': {'sleep': {'time': -1}}}", "world.sleep.time: "},
        {"{'bodies': [], 'world': {'bounds': {'min': [1, 1, 1], 'max': [2, 0, 2]}}}",
         "world.bounds.max: must be above min"},
        {"{'bodies': [\n\n{'shape' 1}]}", "line 3, column 10: "},
    };
    expect_faults("", "", FAULTS, CAIRN_COUNT_OF(FAULTS));
}

Test(scene, faults_of_a_body_name_their_path)
{
    static const fault FAULTS[] = {
        {"'fricton': 1", "bodies[1].fricton: unknown key; did you mean 'friction'?"},
        {"'friction': -1", "bodies[1].friction: "},
        {"'friction': '0.5'", "bodies[1].friction: must be a finite number, not '0.5'"},
        {"'restitution': 2", "bodies[1].restitution: "},
        {"'position': [0, 0]", "bodies[1].position: must be a list of 3 numbers, not of 2"},
        {"'position': [0, 1e5, 0]", "bodies[1].position[1]: must be from -10000 to 10000"},
        {"'rotation': [0, 0, 0, 0]", "bodies[1].rotation: must not be zero"},
        {"'velocity': [1e300, 0, 0]", "bodies[1].velocity[0]: "},
        {"'velocity': [1e4, 0, 0]", "bodies[1].velocity: "},
        {"'type': 'static', 'velocity': [1, 0, 0]", "bodies[1].velocity: "},
        {"'type': 'rigid'", "type: must be 'dynamic', 'static' or 'kinematic', not 'rigid'"},
        {"'mass': 1, 'density': 1", "bodies[1].mass: give either mass or density"},
        {"'mass': 0", "bodies[1].mass: must be above zero"},
        {"'mass': 1e20", "bodies[1].mass: "},
        {"'density': 1e-20", "bodies[1].density: "},
        {"'sensor': 1", "bodies[1].sensor: must be true or false"},
        {"'group': 1.5", "bodies[1].group: must be a whole number"},
        {"'locks': ['w']", "bodies[1].locks[0]: must be 'x', "},
        {"'color': 'red'", "bodies[1].color: must be like '#rrggbb'"},
        {"'name': ''", "bodies[1].name: must be neither empty"},
        {"'name': 'c.1'", "bodies[1].name: another body is named 'c.1'"},
        {"'data': [[[[[[[[[[[[[1]]]]]]]]]]]]]", "bodies[1].data: is nested deeper"},
        {"'repeat': {'count': [1, 0, 1], 'step': [1, 1, 1]}", "bodies[1].repeat.count[1]: "},
        {"'repeat': {'count': [1e9, 1e9, 1e9], 'step': [1, 1, 1]}", "bodies[1].repeat.count: "},
        {"'repeat': {'count': [3, 1, 1], 'step': [6000, 0, 0]}", "bodies[1].repeat: the last copy"},
    };
    expect_faults(
        "{'bodies': [{'name': 'c', 'repeat': {'count': [2, 1, 1], 'step': [2, 0, 0]}, " BALL
        "}, {" BALL ", ",
        "}]}", FAULTS, CAIRN_COUNT_OF(FAULTS));
}

Test(scene, faults_of_a_shape_name_their_path)
{
#define CORNERS "[[0, 0, 0], [0, 0, 1], [1, 0, 0], [1, 0, 1]]"
    static const fault FAULTS[] = {
        {"'radius': 1", "bodies[0].shape.type: missing"},
        {"'type': 'cone'", "bodies[0].shape.type: must be 'sphere', "},
        {"'type': 'sphere', 'radius': 0", "bodies[0].shape.radius: must be from"},
        {"'type': 'sphere', 'radius': 1, 'size': [1, 1, 1]", "bodies[0].shape.size: unknown key"},
        {"'type': 'box', 'size': [1, -1, 1]", "bodies[0].shape.size"},
        {"'type': 'cylinder', 'radius': 1", "bodies[0].shape.length: missing"},
        {"'type': 'hull', 'points': " CORNERS, "bodies[0].shape.points: they lie in one plane"},
        {"'type': 'compound', 'children': []", "bodies[0].shape.children: "},
        {"'type': 'compound', 'children': [{'shape': {'type': 'sphere', 'radius': -1}}]",
         "bodies[0].shape.children[0].shape.radius: "},
        {"'type': 'compound', 'children': [{'shape': {'type': 'mesh'}}]", "cannot hold a mesh"},
        {"'type': 'mesh', 'vertices': " CORNERS ", 'triangles': [[0, 1, 4]]",
         "bodies[0].shape.triangles[0]: "},
        {"'type': 'mesh', 'vertices': " CORNERS ", 'triangles': [[0, 1, 2]]", "mesh"},
        {"'type': 'mesh', 'file': 'a.obj'", "bodies[0].shape.file: only a scene file"},
    };
    expect_faults("{'bodies': [{'shape': {", "}}]}", FAULTS, CAIRN_COUNT_OF(FAULTS));
}

Test(scene, faults_of_a_joint_name_their_path)
{
    static const fault FAULTS[] = {
        {"'type': 'grab', 'a': 'a'", "joints[0].type: must be 'fixed', "},
        {"'type': 'fixed', 'a': 'b'", "joints[0].a: no body is named 'b'"},
        {"'type': 'fixed', 'a': 'a', 'b': 1", "joints[0].b: must be another body"},
        {"'type': 'ball', 'a': 'a'", "joints[0].anchor: missing"},
        {"'type': 'hinge', 'a': 'a', 'anchor': [0, 0, 0]", "joints[0].axis: missing"},
        {"'type': 'slider', 'a': 'a', 'axis': [0, 0, 0]", "joints[0].axis: must not be zero"},
        {"'type': 'slider', 'a': 'a', 'axis': [1, 0, 0], 'limits': [1, 0]", "joints[0].limits"},
        {"'type': 'slider', 'a': 'a', 'axis': [1, 0, 0], 'motor': {'max_force': -1}",
         "joints[0].motor.max_force: "},
        {"'type': 'distance', 'a': 'a', 'anchor_a': [0, 0, 0]", "joints[0].anchor_b: missing"},
        {"'type': 'fixed', 'a': 1, 'name': 'j'}, {'type': 'fixed', 'a': 1, 'name': 'j'",
         "joints[1].name: another joint is named 'j'"},
    };
    expect_faults("{'bodies': [{'name': 'a', " BALL "}], 'joints': [{", "}]}", FAULTS,
                  CAIRN_COUNT_OF(FAULTS));
}

Test(scene, faults_of_a_script_are_found_on_loading)
{
    static const fault FAULTS[] = {
        {"'op': 'pause'", "script[0].at: missing"},
        {"'at': -1, 'op': 'pause'", "script[0].at: must be from 0"},
        {"'at': 1, 'op': 'fly'", "script[0].op: there is no command 'fly'"},
        {"'at': 1, 'op': 'spawn', 'body': {}", "script[0].body.shape: missing"},
        {"'at': 1, 'op': 'pause', 'every': 0", "script[0].every: "},
        {"'at': 1, 'op': 'pause', 'until': 2", "script[0].until: "},
        {"'at': 0, 'op': 'reset'", "script[0].at: a reset at 0"},
    };
    expect_faults("{'bodies': [], 'script': [{", "}]}", FAULTS, CAIRN_COUNT_OF(FAULTS));
}

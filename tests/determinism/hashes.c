/* Drops every shape, held by every joint, into a bowl, and prints the world's hash after each step.
 * The argument is the number of threads. */
#include "common/containers/array.h"
#include "common/math/random.h"
#include "server/physics/physics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 7, /* bodies along each edge of the block that falls */
    BODIES = SIDE * SIDE * SIDE,
    BODIES_PER_JOINT = 5,
    STEPS = 600,
};

static void require(bool holds, const cairn_error *error)
{
    if (!holds) {
        fprintf(stderr, "%s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

static cairn_shape *make_shape(cairn_shape_def def)
{
    cairn_error error;
    cairn_shape *shape = cairn_shape_create(&def, &error);
    require(shape != NULL, &error);
    return shape;
}

/* Any but a mesh. */
static cairn_shape *make_solid(cairn_shape_type type)
{
    static const cairn_vec3 POINTS[] = {{-0.4f, -0.3f, -0.3f},
                                        {0.4f, -0.3f, -0.2f},
                                        {0, -0.3f, 0.4f},
                                        {0, 0.4f, 0},
                                        {0.3f, 0, 0.3f}};
    cairn_shape *ball = make_shape((cairn_shape_def){CAIRN_SHAPE_SPHERE, .radius = 0.25f});
    cairn_shape *bar = make_shape((cairn_shape_def){CAIRN_SHAPE_BOX, .size = {0.8f, 0.2f, 0.3f}});
    const cairn_shape_child children[] = {{ball, {{0.2f, 0.2f, 0}, {0, 0, 0, 1}}},
                                          {bar, {{0, 0, 0}, {0, 0, 0, 1}}}};
    cairn_shape *shape = make_shape((cairn_shape_def){.type = type,
                                                      .radius = 0.3f,
                                                      .length = 0.5f,
                                                      .size = {0.7f, 0.5f, 0.6f},
                                                      .points = POINTS,
                                                      .point_count = CAIRN_COUNT_OF(POINTS),
                                                      .children = children,
                                                      .child_count = CAIRN_COUNT_OF(children)});
    cairn_shape_release(ball);
    cairn_shape_release(bar);
    return shape;
}

/* Takes over the reference to the shape. */
static cairn_body_handle add_body(cairn_physics *physics, const cairn_body_def *def)
{
    cairn_body_handle body;
    cairn_error error;
    require(cairn_body_create(physics, def, &body, &error), &error);
    cairn_shape_release(def->properties.shape);
    return body;
}

static void add_bowl(cairn_physics *physics)
{
    static const cairn_vec3 POINTS[] = {
        {0, -2, 0}, {-40, 8, -40}, {-40, 8, 40}, {40, 8, 40}, {40, 8, -40}};
    static const cairn_triangle TRIANGLES[] = {{0, 1, 2}, {0, 2, 3}, {0, 3, 4}, {0, 4, 1}};
    cairn_body_def def = cairn_body_default_def();
    def.properties.type = CAIRN_BODY_STATIC;
    def.properties.shape = make_shape(
        (cairn_shape_def){CAIRN_SHAPE_MESH, .points = POINTS, .point_count = CAIRN_COUNT_OF(POINTS),
                          .triangles = TRIANGLES, .triangle_count = CAIRN_COUNT_OF(TRIANGLES)});
    add_body(physics, &def);
}

static cairn_body_handle add_faller(cairn_physics *physics, int index, cairn_random *random)
{
    const int column = index % SIDE, row = index / SIDE % SIDE, layer = index / (SIDE * SIDE);
    cairn_body_def def = cairn_body_default_def();
    def.properties.shape = make_solid((cairn_shape_type)(index % CAIRN_SHAPE_MESH));
    def.properties.restitution = index % 4 == 0 ? 0.5f : 0;
    def.properties.rolling_resistance = 0.05f;
    def.properties.angular_damping = 0.1f;
    def.state.pose.position = (cairn_position){1.2 * column - 4, 1.2 * layer + 1, 1.2 * row - 4};
    def.state.velocity.y = index % 50 == 0 ? -80 : 0;
    def.state.angular_velocity.x = (float)cairn_random_between(random, -5, 5);
    def.state.angular_velocity.z = (float)cairn_random_between(random, -5, 5);
    return add_body(physics, &def);
}

/* Each run through the types turns on another of limits, motor and spring. */
static void add_joint(cairn_physics *physics, int index, cairn_body_handle a, cairn_body_handle b)
{
    const cairn_joint_type type = (cairn_joint_type)(index % (CAIRN_JOINT_GRAB + 1));
    const int extra = index / (CAIRN_JOINT_GRAB + 1) % 4;
    const bool travels = type >= CAIRN_JOINT_HINGE && type <= CAIRN_JOINT_DISTANCE;
    const bool grabs = type == CAIRN_JOINT_GRAB, spans = type == CAIRN_JOINT_DISTANCE;
    cairn_joint_def def = {.type = type, .a = a, .b = grabs ? (cairn_body_handle){0} : b};
    def.rest = spans ? 1.2f : 0;
    if (extra == 1 && (travels || type == CAIRN_JOINT_BALL)) {
        def.limits = (cairn_joint_limits){true, 0, 1.5f};
    } else if (extra == 2 && travels) {
        def.motor = (cairn_joint_motor){0.2f, 100};
    } else if (extra == 3) {
        def.spring = (cairn_joint_spring){2, 0.5f};
    }
    const cairn_pose pose_a = cairn_body_get_state(physics, a).pose;
    const cairn_pose pose_b = cairn_body_get_state(physics, b).pose;
    cairn_joint_handle joint;
    cairn_error error;
    require(cairn_joint_make_frames(&pose_a, grabs ? NULL : &pose_b, pose_a.position,
                                    spans ? pose_b.position : pose_a.position,
                                    (cairn_vec3){1, 0.2f, 0}, &def.frames, &error) &&
                cairn_joint_create(physics, &def, &joint, &error),
            &error);
}

int main(int argc, char *argv[])
{
    const uint32_t threads = argc > 1 ? (uint32_t)strtoul(argv[1], NULL, 10) : 1;
    cairn_error error;
    cairn_physics *physics = cairn_physics_create((cairn_physics_machine){threads}, &error);
    require(physics != NULL, &error);
    add_bowl(physics);
    cairn_random random = {1};
    cairn_body_handle previous = {0};
    for (int i = 0; i < BODIES; i++) {
        const cairn_body_handle body = add_faller(physics, i, &random);
        if (i % BODIES_PER_JOINT == 1) {
            add_joint(physics, i / BODIES_PER_JOINT, body, previous);
        }
        previous = body;
    }
    for (int step = 1; step <= STEPS; step++) {
        cairn_physics_step(physics, 1.0 / 60);
        cairn_physics_clear_changes(physics);
        printf("step %d: %016" PRIx64 "\n", step, cairn_physics_hash(physics));
    }
    cairn_physics_destroy(physics);
    return EXIT_SUCCESS;
}

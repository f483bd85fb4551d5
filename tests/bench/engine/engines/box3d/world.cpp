#include "tests/bench/engine/engines/box3d/adapter.h"

#include <cmath>
#include <vector>

using namespace box3d_adapter;

namespace
{

constexpr int SUB_STEPS = 4; // as its manual suggests

// What Box3D builds once from a part's points, for all bodies of that shape.
struct Baked {
    b3HullData *hull = nullptr;
    b3MeshData *mesh = nullptr;
};

struct Simulation {
    b3WorldId id;
    std::vector<std::vector<Baked>> shapes;
    std::vector<b3BodyId> bodies;
    std::vector<b3JointId> joints;
};

// False if Box3D refuses the points, as it does a hull with too many edges.
bool bake(const bench_part &part, Baked &baked)
{
    std::vector<b3Vec3> points;
    for (uint32_t i = 0; i < part.point_count; i++) {
        points.push_back(convert(transform_point(part.placement, part.points[i])));
    }
    if (part.type == BENCH_HULL) {
        baked.hull = b3CreateHull(points.data(), int(points.size()), int(points.size()));
    } else if (part.type == BENCH_MESH) {
        std::vector<int32_t> indices;
        for (uint32_t i = 0; i < part.triangle_count; i++) {
            const cairn_triangle t = part.triangles[i];
            indices.insert(indices.end(), {int32_t(t.a), int32_t(t.b), int32_t(t.c)});
        }
        b3MeshDef def = {};
        def.vertices = points.data();
        def.vertexCount = int(points.size());
        def.indices = indices.data();
        def.triangleCount = int(part.triangle_count);
        def.identifyEdges = true;
        baked.mesh = b3CreateMesh(&def, nullptr, 0);
    }
    return points.empty() || baked.hull || baked.mesh;
}

void add_part(b3BodyId body, const b3ShapeDef &def, const bench_part &part, const Baked &baked)
{
    const cairn_vec3 half = part.half_size;
    const cairn_transform at = part.placement;
    if (baked.hull) {
        b3CreateHullShape(body, &def, baked.hull);
    } else if (baked.mesh) {
        b3CreateMeshShape(body, &def, baked.mesh, {1, 1, 1});
    } else if (part.type == BENCH_BOX) {
        const b3BoxHull box = b3MakeTransformedBoxHull(
            half.x, half.y, half.z, {convert(at.position), convert(at.rotation)});
        b3CreateHullShape(body, &def, &box.base);
    } else if (part.type == BENCH_SPHERE) {
        const b3Sphere sphere = {convert(at.position), part.radius};
        b3CreateSphereShape(body, &def, &sphere);
    } else {
        const b3Capsule capsule = {convert(transform_point(at, vec3_negate(half))),
                                   convert(transform_point(at, half)), part.radius};
        b3CreateCapsuleShape(body, &def, &capsule);
    }
}

b3ShapeDef define_shape(const bench_body &body)
{
    b3ShapeDef def = b3DefaultShapeDef();
    def.density = body.density;
    def.baseMaterial.friction = body.friction;
    def.baseMaterial.restitution = body.restitution;
    def.baseMaterial.rollingResistance = body.rolling_resistance;
    def.filter.categoryBits = body.filter.group;
    def.filter.maskBits = body.filter.mask;
    def.invokeContactCreation = false; // the moving bodies find the static ones
    def.updateBodyMass = false;
    return def;
}

b3BodyId add_body(const Simulation &world, const bench_body &body, const bench_shape &shape)
{
    b3BodyDef def = b3DefaultBodyDef();
    def.type = body.motion == BENCH_DYNAMIC  ? b3_dynamicBody
               : body.motion == BENCH_STATIC ? b3_staticBody
                                             : b3_kinematicBody;
    def.position = convert(body.pose.position);
    def.rotation = convert(body.pose.rotation);
    def.linearDamping = body.linear_damping;
    def.angularDamping = body.angular_damping;
    def.enableSleep = body.can_sleep;
    const b3BodyId id = b3CreateBody(world.id, &def);

    const b3ShapeDef shape_def = define_shape(body);
    for (uint32_t i = 0; i < shape.part_count; i++) {
        add_part(id, shape_def, shape.parts[i], world.shapes[body.shape][i]);
    }
    b3Body_ApplyMassFromShapes(id);
    // Only now, since a definition's velocity is the origin's and not the centre's.
    if (body.motion != BENCH_STATIC) {
        b3Body_SetLinearVelocity(id, convert(body.velocity));
        b3Body_SetAngularVelocity(id, convert(body.angular_velocity));
    }
    return id;
}

void add_joints(Simulation &world, const bench_scene &scene)
{
    const b3BodyDef def = b3DefaultBodyDef();
    const b3BodyId ground = b3CreateBody(world.id, &def);
    for (uint32_t i = 0; i < scene.joint_count; i++) {
        const bench_joint &joint = scene.joints[i];
        const b3BodyId b = joint.b == BENCH_WORLD ? ground : world.bodies[joint.b];
        world.joints.push_back(add_joint(world.id, joint, world.bodies[joint.a], b));
    }
}

void destroy(void *context)
{
    auto *world = static_cast<Simulation *>(context);
    b3DestroyWorld(world->id);
    for (const std::vector<Baked> &parts : world->shapes) {
        for (const Baked &baked : parts) {
            if (baked.hull) {
                b3DestroyHull(baked.hull);
            } else if (baked.mesh) {
                b3DestroyMesh(baked.mesh);
            }
        }
    }
    delete world;
}

void *create(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    b3WorldDef def = b3DefaultWorldDef();
    def.gravity = convert(scene->gravity);
    def.enableSleep = setup.sleep;
    def.workerCount = setup.threads;
    auto *world = new Simulation{b3CreateWorld(&def), {}, {}, {}};
    for (uint32_t i = 0; i < scene->shape_count; i++) {
        const bench_shape &shape = scene->shapes[i];
        std::vector<Baked> &parts = world->shapes.emplace_back(shape.part_count);
        for (uint32_t k = 0; k < shape.part_count; k++) {
            if (!bake(shape.parts[k], parts[k])) {
                cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED, "it refuses a hull or a mesh");
                destroy(world);
                return nullptr;
            }
        }
    }
    world->bodies.reserve(scene->body_count);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body &body = scene->bodies[i];
        world->bodies.push_back(add_body(*world, body, scene->shapes[body.shape]));
    }
    add_joints(*world, *scene);
    b3World_RebuildStaticTree(world->id);
    return world;
}

bool step(void *context)
{
    b3World_Step(static_cast<Simulation *>(context)->id, float(BENCH_STEP_SECONDS), SUB_STEPS);
    return true;
}

void read_poses(void *context, cairn_pose *poses)
{
    for (const b3BodyId body : static_cast<Simulation *>(context)->bodies) {
        const b3Pos p = b3Body_GetPosition(body);
        const b3Quat q = b3Body_GetRotation(body);
        *poses++ = {{p.x, p.y, p.z}, {q.v.x, q.v.y, q.v.z, q.s}};
    }
}

void apply(void *context, const bench_command *command)
{
    apply_to_joint(static_cast<Simulation *>(context)->joints[command->joint], *command);
}

float cast_ray(void *context, const cairn_ray *ray)
{
    const b3RayResult result = b3World_CastRayClosest(
        static_cast<Simulation *>(context)->id, convert(ray->origin),
        convert(vec3_scale(ray->direction, ray->distance)), b3DefaultQueryFilter());
    return result.hit ? result.fraction * ray->distance : INFINITY;
}

} // namespace

const bench_engine BENCH_BOX3D = {"box3d", true,       true,  create,  destroy,
                                  step,    read_poses, apply, cast_ray};

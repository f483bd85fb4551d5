#include <box3d/box3d.h>

#include <vector>

#include "tests/bench/engine/engines/engine.h"

namespace
{

constexpr int SUB_STEPS = 4; // as its manual suggests

struct Simulation {
    b3WorldId id;
    std::vector<b3BodyId> bodies;
};

b3Vec3 convert(cairn_vec3 v)
{
    return {v.x, v.y, v.z};
}

b3Quat convert(cairn_quat q)
{
    return {{q.x, q.y, q.z}, q.w};
}

void add_part(b3BodyId body, const b3ShapeDef &def, const bench_part &part)
{
    const cairn_vec3 half = part.half_size;
    const cairn_transform at = part.placement;
    if (part.shape == BENCH_BOX) {
        const b3BoxHull box = b3MakeTransformedBoxHull(
            half.x, half.y, half.z, {convert(at.position), convert(at.rotation)});
        b3CreateHullShape(body, &def, &box.base);
    } else if (part.shape == BENCH_SPHERE) {
        const b3Sphere sphere = {convert(at.position), part.radius};
        b3CreateSphereShape(body, &def, &sphere);
    } else {
        const b3Capsule capsule = {convert(transform_point(at, vec3_negate(half))),
                                   convert(transform_point(at, half)), part.radius};
        b3CreateCapsuleShape(body, &def, &capsule);
    }
}

b3BodyId add_body(b3WorldId world, const bench_body &body, const bench_form &form)
{
    b3BodyDef def = b3DefaultBodyDef();
    def.type = body.motion == BENCH_DYNAMIC  ? b3_dynamicBody
               : body.motion == BENCH_STATIC ? b3_staticBody
                                             : b3_kinematicBody;
    def.position = convert(position_to_vec3(body.pose.position));
    def.rotation = convert(body.pose.rotation);
    def.linearVelocity = convert(body.velocity);
    def.angularVelocity = convert(body.angular_velocity);
    def.enableSleep = body.can_sleep;
    const b3BodyId id = b3CreateBody(world, &def);

    b3ShapeDef shape = b3DefaultShapeDef();
    shape.density = body.density;
    shape.baseMaterial.friction = body.friction;
    shape.baseMaterial.restitution = body.restitution;
    for (uint32_t i = 0; i < form.part_count; i++) {
        add_part(id, shape, form.parts[i]);
    }
    return id;
}

void *create(const bench_scene *scene, bench_setup setup, cairn_error *)
{
    b3WorldDef def = b3DefaultWorldDef();
    def.gravity = convert(scene->gravity);
    def.enableSleep = setup.sleep;
    def.workerCount = setup.threads;
    auto *world = new Simulation{b3CreateWorld(&def), {}};
    world->bodies.reserve(scene->body_count);
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body &body = scene->bodies[i];
        world->bodies.push_back(add_body(world->id, body, scene->forms[body.form]));
    }
    return world;
}

void destroy(void *context)
{
    auto *world = static_cast<Simulation *>(context);
    b3DestroyWorld(world->id);
    delete world;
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

} // namespace

const bench_engine BENCH_BOX3D = {"box3d", true, create, destroy, step, read_poses};

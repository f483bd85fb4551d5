#include <btBulletDynamicsCommon.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "tests/bench/engine/engines/engine.h"

namespace
{

// Bullet only measures a kinematic body's motion. Its owner moves it.
struct Kinematic {
    btRigidBody *body;
    btVector3 velocity;
    btVector3 angular_velocity;
};

// In this order, the world goes before the bodies that it refers to.
struct Simulation {
    std::vector<std::unique_ptr<btCollisionShape>> shapes;
    std::vector<std::unique_ptr<btRigidBody>> bodies;
    std::vector<Kinematic> kinematic;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btDiscreteDynamicsWorld dynamics{&dispatcher, &broadphase, &solver, &configuration};
};

btVector3 convert(cairn_vec3 v)
{
    return {v.x, v.y, v.z};
}

btTransform convert(cairn_vec3 position, cairn_quat q)
{
    return btTransform(btQuaternion(q.x, q.y, q.z, q.w), convert(position));
}

btCollisionShape *keep(Simulation &world, btCollisionShape *shape)
{
    return world.shapes.emplace_back(shape).get();
}

btCollisionShape *create_part(Simulation &world, const bench_part &part)
{
    if (part.type == BENCH_BOX) {
        return keep(world, new btBoxShape(convert(part.half_size)));
    }
    if (part.type == BENCH_SPHERE) {
        return keep(world, new btSphereShape(part.radius));
    }
    return keep(world, new btCapsuleShape(part.radius, 2 * part.half_size.y));
}

btCollisionShape *create_shape(Simulation &world, const bench_shape &shape)
{
    if (!shape.is_compound) {
        return create_part(world, shape.parts[0]);
    }
    auto *compound = new btCompoundShape;
    for (uint32_t i = 0; i < shape.part_count; i++) {
        const bench_part &part = shape.parts[i];
        compound->addChildShape(convert(part.placement.position, part.placement.rotation),
                                create_part(world, part));
    }
    return keep(world, compound);
}

void add_body(Simulation &world, const bench_body &body, btCollisionShape *shape, float mass,
              bool sleep)
{
    btRigidBody::btRigidBodyConstructionInfo def(mass, nullptr, shape);
    if (mass > 0) {
        shape->calculateLocalInertia(mass, def.m_localInertia);
    }
    def.m_startWorldTransform = convert(position_to_vec3(body.pose.position), body.pose.rotation);
    // It multiplies two bodies' values, where a scene means their geometric mean and maximum.
    def.m_friction = std::sqrt(body.friction);
    def.m_restitution = body.motion == BENCH_DYNAMIC ? body.restitution : 1;

    btRigidBody *added = world.bodies.emplace_back(new btRigidBody(def)).get();
    added->setLinearVelocity(convert(body.velocity));
    added->setAngularVelocity(convert(body.angular_velocity));
    if (body.motion == BENCH_KINEMATIC) {
        added->setCollisionFlags(btCollisionObject::CF_KINEMATIC_OBJECT);
        world.kinematic.push_back({added, convert(body.velocity), convert(body.angular_velocity)});
    }
    if (body.motion == BENCH_KINEMATIC || (mass > 0 && !(sleep && body.can_sleep))) {
        added->setActivationState(DISABLE_DEACTIVATION);
    }
    world.dynamics.addRigidBody(added);
}

bool is_supported(const bench_scene &scene, const bench_body &body)
{
    const bench_shape &shape = scene.shapes[body.shape];
    const auto is_primitive = [](const bench_part &part) { return part.point_count == 0; };
    return std::all_of(shape.parts, shape.parts + shape.part_count, is_primitive) &&
           !(shape.is_compound && body.motion == BENCH_DYNAMIC) && body.rolling_resistance == 0 &&
           body.linear_damping == 0 && body.angular_damping == 0 && body.filter.group == 1 &&
           body.filter.mask == UINT32_MAX;
}

void *create(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    if (scene->joint_count > 0 || scene->traits.needs_ccd ||
        !std::all_of(scene->bodies, scene->bodies + scene->body_count,
                     [=](const bench_body &body) { return is_supported(*scene, body); })) {
        cairn_error_set(
            error, CAIRN_ERROR_UNSUPPORTED,
            "its adapter builds only plain boxes, spheres and capsules, without joints");
        return nullptr;
    }
    auto *world = new Simulation;
    world->dynamics.setGravity(convert(scene->gravity));
    world->dynamics.setForceUpdateAllAabbs(false);
    std::vector<btCollisionShape *> shapes;
    for (uint32_t i = 0; i < scene->shape_count; i++) {
        shapes.push_back(create_shape(*world, scene->shapes[i]));
    }
    for (uint32_t i = 0; i < scene->body_count; i++) {
        const bench_body &body = scene->bodies[i];
        const float mass =
            body.density * cairn_shape_measure(scene->shapes[body.shape].geometry)->volume;
        add_body(*world, body, shapes[body.shape], body.motion == BENCH_DYNAMIC ? mass : 0,
                 setup.sleep);
    }
    return world;
}

// The pairs go first: otherwise each body's removal searches them all.
void destroy(void *context)
{
    auto *world = static_cast<Simulation *>(context);
    btOverlappingPairCache *cache = world->broadphase.getOverlappingPairCache();
    while (const int count = cache->getNumOverlappingPairs()) {
        const btBroadphasePair &pair = cache->getOverlappingPairArray()[count - 1];
        cache->removeOverlappingPair(pair.m_pProxy0, pair.m_pProxy1, &world->dispatcher);
    }
    delete world;
}

bool step(void *context)
{
    auto *world = static_cast<Simulation *>(context);
    const auto dt = btScalar(BENCH_STEP_SECONDS);
    for (const Kinematic &kinematic : world->kinematic) {
        btTransform next;
        btTransformUtil::integrateTransform(kinematic.body->getWorldTransform(), kinematic.velocity,
                                            kinematic.angular_velocity, dt, next);
        kinematic.body->setWorldTransform(next);
    }
    world->dynamics.stepSimulation(dt, 0);
    return true;
}

void read_poses(void *context, cairn_pose *poses)
{
    for (const auto &body : static_cast<Simulation *>(context)->bodies) {
        const btVector3 p = body->getWorldTransform().getOrigin();
        const btQuaternion q = body->getOrientation();
        *poses++ = {{p.x(), p.y(), p.z()},
                    {float(q.x()), float(q.y()), float(q.z()), float(q.w())}};
    }
}

} // namespace

const bench_engine BENCH_BULLET = {"bullet", true,       false,   create, destroy,
                                   step,     read_poses, nullptr, nullptr};

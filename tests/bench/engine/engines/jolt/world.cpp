#include "tests/bench/engine/engines/jolt/adapter.h"

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <vector>

#include "tests/bench/engine/engines/jolt/filters.h"

using namespace jolt_adapter;

namespace
{

struct Simulation {
    Layers layers;
    std::unique_ptr<JPH::TempAllocator> scratch;
    std::unique_ptr<JPH::JobSystem> jobs;
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> bodies;
    std::vector<JPH::Ref<JPH::TwoBodyConstraint>> joints;
    std::vector<JPH::Ref<JPH::CharacterVirtual>> characters;
};

JPH::BodyCreationSettings define_body(const bench_body &body, const JPH::Shape *shape,
                                      JPH::ObjectLayer layer)
{
    const JPH::EMotionType motion = body.motion == BENCH_DYNAMIC  ? JPH::EMotionType::Dynamic
                                    : body.motion == BENCH_STATIC ? JPH::EMotionType::Static
                                                                  : JPH::EMotionType::Kinematic;
    JPH::BodyCreationSettings def(shape, convert(body.pose.position), convert(body.pose.rotation),
                                  motion, layer);
    def.mLinearVelocity = convert(body.velocity);
    def.mAngularVelocity = convert(body.angular_velocity);
    def.mFriction = body.friction;
    def.mRestitution = body.restitution;
    def.mLinearDamping = body.linear_damping;
    def.mAngularDamping = body.angular_damping;
    if (body.motion == BENCH_DYNAMIC) {
        def.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
        def.mMassPropertiesOverride.mMass = body.density * shape->GetVolume();
    } else { // a kinematic mesh has no mass, but must be given one
        def.mOverrideMassProperties = JPH::EOverrideMassProperties::MassAndInertiaProvided;
        def.mMassPropertiesOverride.SetMassAndInertiaOfSolidBox(JPH::Vec3::sOne(), 1);
    }
    return def;
}

// In one batch, as its manual advises. False if Jolt refuses a shape.
bool add_bodies(Simulation &world, const bench_scene &scene, bool sleep)
{
    std::vector<JPH::RefConst<JPH::Shape>> shapes;
    for (uint32_t i = 0; i < scene.shape_count; i++) {
        if (shapes.emplace_back(create_shape(scene.shapes[i])) == nullptr) {
            return false;
        }
    }
    const JPH::Ref<JointFilter> joined = scene.joint_count > 0 ? new JointFilter(scene) : nullptr;
    JPH::BodyInterface &bodies = world.system.GetBodyInterfaceNoLock();
    for (uint32_t i = 0; i < scene.body_count; i++) {
        const bench_body &body = scene.bodies[i];
        JPH::BodyCreationSettings def =
            define_body(body, shapes[body.shape], world.layers.find_or_add(body));
        def.mAllowSleeping = sleep && body.can_sleep;
        def.mCollisionGroup = JPH::CollisionGroup(joined, 0, i);
        if (scene.traits.needs_ccd) {
            def.mMotionQuality = JPH::EMotionQuality::LinearCast;
        }
        world.bodies.push_back(bodies.CreateBody(def)->GetID());
    }
    std::vector<JPH::BodyID> batch = world.bodies; // which adding reorders
    const int count = int(batch.size());
    bodies.AddBodiesFinalize(batch.data(), count, bodies.AddBodiesPrepare(batch.data(), count),
                             JPH::EActivation::Activate);
    world.system.OptimizeBroadPhase();
    return true;
}

void add_joints(Simulation &world, const bench_scene &scene)
{
    const auto body = [&](uint32_t index) -> JPH::Body & {
        return index == BENCH_WORLD
                   ? JPH::Body::sFixedToWorld
                   : *world.system.GetBodyLockInterfaceNoLock().TryGetBody(world.bodies[index]);
    };
    for (uint32_t i = 0; i < scene.joint_count; i++) {
        const bench_joint &joint = scene.joints[i];
        world.system.AddConstraint(
            world.joints.emplace_back(create_joint(joint, body(joint.a), body(joint.b))));
    }
}

void *create(const bench_scene *scene, bench_setup setup, cairn_error *error)
{
    if (!JPH::Factory::sInstance) {
        JPH::RegisterDefaultAllocator();
        JPH::Factory::sInstance = new JPH::Factory();
        JPH::RegisterTypes();
    }
    auto *world = new Simulation;
    if (setup.threads > 1) {
        world->jobs = std::make_unique<JPH::JobSystemThreadPool>(
            JPH::cMaxPhysicsJobs, JPH::cMaxPhysicsBarriers, int(setup.threads) - 1);
    } else {
        world->jobs = std::make_unique<JPH::JobSystemSingleThreaded>(JPH::cMaxPhysicsJobs);
    }
    // Its tables do not grow. Spare room would count against it where memory is measured.
    const JPH::uint contacts = 4096 + scene->dynamic_count * (setup.few_contacts ? 2 : 16);
    world->scratch = std::make_unique<JPH::TempAllocatorImplWithMallocFallback>(
        JPH::uint(std::min<uint64_t>((16 << 20) + uint64_t{contacts} * 1024, 1U << 31)));
    world->system.Init(scene->body_count, 0, contacts, contacts, world->layers, world->layers,
                       world->layers);
    world->system.SetGravity(convert(scene->gravity));
    if (!add_bodies(*world, *scene, setup.sleep)) {
        cairn_error_set(error, CAIRN_ERROR_UNSUPPORTED, "it refuses a hull or a mesh");
        delete world;
        return nullptr;
    }
    add_joints(*world, *scene);
    return world;
}

void destroy(void *context)
{
    delete static_cast<Simulation *>(context);
}

bool step(void *context)
{
    auto *world = static_cast<Simulation *>(context);
    return world->system.Update(float(BENCH_STEP_SECONDS), 1, world->scratch.get(),
                                world->jobs.get()) == JPH::EPhysicsUpdateError::None;
}

void read_poses(void *context, cairn_pose *poses)
{
    auto *world = static_cast<Simulation *>(context);
    for (const JPH::BodyID body : world->bodies) {
        JPH::RVec3 p;
        JPH::Quat q;
        world->system.GetBodyInterfaceNoLock().GetPositionAndRotation(body, p, q);
        *poses++ = {{p.GetX(), p.GetY(), p.GetZ()}, {q.GetX(), q.GetY(), q.GetZ(), q.GetW()}};
    }
}

void apply(void *context, const bench_command *command)
{
    auto *world = static_cast<Simulation *>(context);
    JPH::TwoBodyConstraint &joint = *world->joints[command->joint];
    apply_to_joint(joint, *command);
    world->system.GetBodyInterfaceNoLock().ActivateConstraint(&joint);
}

float cast_ray(void *context, const cairn_ray *ray)
{
    const JPH::RRayCast cast(convert(ray->origin), convert(ray->direction) * ray->distance);
    JPH::RayCastResult hit;
    const JPH::PhysicsSystem &system = static_cast<Simulation *>(context)->system;
    return system.GetNarrowPhaseQueryNoLock().CastRay(cast, hit) ? hit.mFraction * ray->distance
                                                                 : INFINITY;
}

void add_character(void *context, cairn_position position)
{
    auto *world = static_cast<Simulation *>(context);
    world->characters.emplace_back(create_character(world->system, position));
}

// They are not bodies, so a static scene needs no update of its own.
void step_characters(void *context, const cairn_vec3 *directions, cairn_position *positions)
{
    auto *world = static_cast<Simulation *>(context);
    for (const auto &character : world->characters) {
        *positions++ =
            step_character(*character, *directions++, world->system.GetGravity(), *world->scratch);
    }
}

} // namespace

const bench_engine BENCH_JOLT = {"jolt",     true,  true,     create,        destroy,        step,
                                 read_poses, apply, cast_ray, add_character, step_characters};

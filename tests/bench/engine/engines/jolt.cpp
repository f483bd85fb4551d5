#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Core/JobSystemSingleThreaded.h>
#include <Jolt/Core/JobSystemThreadPool.h>
#include <Jolt/Core/TempAllocator.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "tests/bench/engine/engines/engine.h"

namespace
{

constexpr JPH::ObjectLayer STILL = 0;
constexpr JPH::ObjectLayer MOVING = 1;

// A tree for static bodies, and one for the others.
struct Trees final : JPH::BroadPhaseLayerInterface {
    JPH::uint GetNumBroadPhaseLayers() const override
    {
        return 2;
    }

    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override
    {
        return JPH::BroadPhaseLayer(JPH::uint8(layer));
    }

#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override
    {
        return "bodies";
    }
#endif
};

struct Simulation {
    Trees trees;
    JPH::ObjectVsBroadPhaseLayerFilter every_tree;
    JPH::ObjectLayerPairFilter every_pair;
    std::unique_ptr<JPH::TempAllocator> scratch;
    std::unique_ptr<JPH::JobSystem> jobs;
    JPH::PhysicsSystem system;
    std::vector<JPH::BodyID> bodies;
};

JPH::Vec3 convert(cairn_vec3 v)
{
    return {v.x, v.y, v.z};
}

JPH::Quat convert(cairn_quat q)
{
    return {q.x, q.y, q.z, q.w};
}

JPH::RefConst<JPH::Shape> create_part(const bench_part &part)
{
    if (part.shape == BENCH_BOX) {
        return new JPH::BoxShape(convert(part.half_size));
    }
    if (part.shape == BENCH_SPHERE) {
        return new JPH::SphereShape(part.radius);
    }
    return new JPH::CapsuleShape(part.half_size.y, part.radius);
}

JPH::RefConst<JPH::Shape> create_shape(const bench_form &form)
{
    if (!form.is_compound) {
        return create_part(form.parts[0]);
    }
    JPH::StaticCompoundShapeSettings compound;
    for (uint32_t i = 0; i < form.part_count; i++) {
        const cairn_transform at = form.parts[i].placement;
        compound.AddShape(convert(at.position), convert(at.rotation), create_part(form.parts[i]));
    }
    return compound.Create().Get().GetPtr();
}

JPH::BodyCreationSettings define_body(const bench_body &body, const JPH::Shape *shape, bool sleep)
{
    const JPH::EMotionType motion = body.motion == BENCH_DYNAMIC  ? JPH::EMotionType::Dynamic
                                    : body.motion == BENCH_STATIC ? JPH::EMotionType::Static
                                                                  : JPH::EMotionType::Kinematic;
    JPH::BodyCreationSettings def(shape, JPH::RVec3(convert(position_to_vec3(body.pose.position))),
                                  convert(body.pose.rotation), motion,
                                  body.motion == BENCH_STATIC ? STILL : MOVING);
    def.mLinearVelocity = convert(body.velocity);
    def.mAngularVelocity = convert(body.angular_velocity);
    def.mFriction = body.friction;
    def.mRestitution = body.restitution;
    def.mLinearDamping = def.mAngularDamping = 0;
    def.mAllowSleeping = sleep && body.can_sleep;
    def.mOverrideMassProperties = JPH::EOverrideMassProperties::CalculateInertia;
    def.mMassPropertiesOverride.mMass = body.density * shape->GetVolume();
    return def;
}

// In one batch, as its manual advises.
void add_bodies(Simulation &world, const bench_scene &scene, bool sleep)
{
    std::vector<JPH::RefConst<JPH::Shape>> shapes;
    for (uint32_t i = 0; i < scene.form_count; i++) {
        shapes.push_back(create_shape(scene.forms[i]));
    }
    JPH::BodyInterface &bodies = world.system.GetBodyInterfaceNoLock();
    for (uint32_t i = 0; i < scene.body_count; i++) {
        const bench_body &body = scene.bodies[i];
        world.bodies.push_back(
            bodies.CreateBody(define_body(body, shapes[body.form], sleep))->GetID());
    }
    std::vector<JPH::BodyID> batch = world.bodies; // which adding reorders
    const int count = int(batch.size());
    bodies.AddBodiesFinalize(batch.data(), count, bodies.AddBodiesPrepare(batch.data(), count),
                             JPH::EActivation::Activate);
    world.system.OptimizeBroadPhase();
}

void *create(const bench_scene *scene, bench_setup setup, cairn_error *)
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
    const JPH::uint contacts = 1024 + scene->body_count * (setup.sleep ? 2 : 16);
    world->scratch = std::make_unique<JPH::TempAllocatorImplWithMallocFallback>(
        JPH::uint(std::min<uint64_t>((16 << 20) + uint64_t{contacts} * 1024, 1U << 31)));
    world->system.Init(scene->body_count, 0, contacts, contacts, world->trees, world->every_tree,
                       world->every_pair);
    world->system.SetGravity(convert(scene->gravity));
    add_bodies(*world, *scene, setup.sleep);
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

} // namespace

const bench_engine BENCH_JOLT = {"jolt", true, create, destroy, step, read_poses};

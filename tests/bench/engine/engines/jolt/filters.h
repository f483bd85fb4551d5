// Which bodies Jolt lets collide.
#pragma once

#include "tests/bench/engine/engines/jolt/adapter.h"

#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayer.h>
#include <Jolt/Physics/Collision/GroupFilter.h>

#include <algorithm>
#include <vector>

namespace jolt_adapter
{

// An object layer for each filter in use, in a tree for static bodies or one for the others.
class Layers final : public JPH::BroadPhaseLayerInterface,
                     public JPH::ObjectVsBroadPhaseLayerFilter,
                     public JPH::ObjectLayerPairFilter
{
  public:
    JPH::ObjectLayer find_or_add(const bench_body &body)
    {
        const JPH::BroadPhaseLayer tree(body.motion == BENCH_STATIC ? 0 : 1);
        const auto found = std::find_if(layers.begin(), layers.end(), [&](const Layer &layer) {
            return layer.tree == tree && layer.filter.group == body.filter.group &&
                   layer.filter.mask == body.filter.mask;
        });
        const auto index = JPH::ObjectLayer(found - layers.begin());
        if (found == layers.end()) {
            layers.push_back({body.filter, tree});
            bench_filter &all = trees[tree.GetValue()];
            all = {all.group | body.filter.group, all.mask | body.filter.mask};
        }
        return index;
    }

    JPH::uint GetNumBroadPhaseLayers() const override
    {
        return 2;
    }

    JPH::BroadPhaseLayer GetBroadPhaseLayer(JPH::ObjectLayer layer) const override
    {
        return layers[layer].tree;
    }

    bool ShouldCollide(JPH::ObjectLayer layer, JPH::BroadPhaseLayer tree) const override
    {
        return bench_filters_meet(layers[layer].filter, trees[tree.GetValue()]);
    }

    bool ShouldCollide(JPH::ObjectLayer a, JPH::ObjectLayer b) const override
    {
        return bench_filters_meet(layers[a].filter, layers[b].filter);
    }

#if defined(JPH_EXTERNAL_PROFILE) || defined(JPH_PROFILE_ENABLED)
    const char *GetBroadPhaseLayerName(JPH::BroadPhaseLayer) const override
    {
        return "bodies";
    }
#endif

  private:
    struct Layer {
        bench_filter filter;
        JPH::BroadPhaseLayer tree;
    };
    std::vector<Layer> layers;
    bench_filter trees[2] = {}; // the union of the filters in each
};

// Joined bodies do not collide, as in its ragdolls. A body's sub-group is its index.
class JointFilter final : public JPH::GroupFilter
{
  public:
    explicit JointFilter(const bench_scene &scene) : partners(scene.body_count)
    {
        for (uint32_t i = 0; i < scene.joint_count; i++) {
            const bench_joint &joint = scene.joints[i];
            if (joint.b != BENCH_WORLD) {
                partners[joint.a].push_back(joint.b);
                partners[joint.b].push_back(joint.a);
            }
        }
    }

    bool CanCollide(const JPH::CollisionGroup &a, const JPH::CollisionGroup &b) const override
    {
        const std::vector<uint32_t> &list = partners[a.GetSubGroupID()];
        return std::find(list.begin(), list.end(), b.GetSubGroupID()) == list.end();
    }

  private:
    std::vector<std::vector<uint32_t>> partners;
};

} // namespace jolt_adapter

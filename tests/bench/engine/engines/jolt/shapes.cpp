#include "tests/bench/engine/engines/jolt/adapter.h"

#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/Collision/Shape/StaticCompoundShape.h>

namespace jolt_adapter
{
namespace
{

JPH::RefConst<JPH::Shape> create(const JPH::ShapeSettings &settings)
{
    const JPH::ShapeSettings::ShapeResult result = settings.Create();
    return result.IsValid() ? result.Get().GetPtr() : nullptr;
}

JPH::RefConst<JPH::Shape> create_hull(const bench_part &part)
{
    JPH::Array<JPH::Vec3> points;
    for (uint32_t i = 0; i < part.point_count; i++) {
        points.push_back(convert(part.points[i]));
    }
    return create(JPH::ConvexHullShapeSettings(points));
}

JPH::RefConst<JPH::Shape> create_mesh(const bench_part &part)
{
    JPH::VertexList vertices;
    JPH::IndexedTriangleList triangles;
    for (uint32_t i = 0; i < part.point_count; i++) {
        vertices.emplace_back(part.points[i].x, part.points[i].y, part.points[i].z);
    }
    for (uint32_t i = 0; i < part.triangle_count; i++) {
        triangles.emplace_back(part.triangles[i].a, part.triangles[i].b, part.triangles[i].c, 0);
    }
    return create(JPH::MeshShapeSettings(std::move(vertices), std::move(triangles)));
}

JPH::RefConst<JPH::Shape> create_part(const bench_part &part)
{
    switch (part.type) {
    case BENCH_BOX:
        return new JPH::BoxShape(convert(part.half_size));
    case BENCH_SPHERE:
        return new JPH::SphereShape(part.radius);
    case BENCH_CAPSULE:
        return create(JPH::CapsuleShapeSettings(part.half_size.y, part.radius));
    case BENCH_HULL:
        return create_hull(part);
    case BENCH_MESH:
        break;
    }
    return create_mesh(part);
}

} // namespace

JPH::RefConst<JPH::Shape> create_shape(const bench_shape &shape)
{
    if (!shape.is_compound) {
        return create_part(shape.parts[0]);
    }
    JPH::StaticCompoundShapeSettings compound;
    for (uint32_t i = 0; i < shape.part_count; i++) {
        const JPH::RefConst<JPH::Shape> part = create_part(shape.parts[i]);
        if (part == nullptr) {
            return nullptr;
        }
        const cairn_transform at = shape.parts[i].placement;
        compound.AddShape(convert(at.position), convert(at.rotation), part);
    }
    return create(compound);
}

} // namespace jolt_adapter

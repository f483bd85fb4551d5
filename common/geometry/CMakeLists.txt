cairn_add_library(cairn_geometry
    SOURCES cast.c collide.c
            character/mover.c character/planes.c character/settings.c character/slide.c
            character/surroundings.c character/sweep.c character/walk.c
            contact/box_capsule.c contact/box_frame.c contact/boxes.c contact/candidates.c
            contact/capsules.c contact/convex_pair.c contact/dispatch.c contact/manifold_set.c
            contact/mover.c contact/planes.c contact/reduce.c contact/seam.c contact/search.c
            contact/surface.c contact/sweep.c
            contact/time_of_impact.c contact/triangle.c
            convex/clip.c convex/closest_point.c convex/convex.c convex/epa.c convex/feature.c
            convex/gjk.c convex/linear_cast.c convex/ray_cast.c convex/simplex.c
            shapes/bounds.c shapes/bvh.c shapes/compound.c shapes/convex_hull.c shapes/hull.c
            shapes/bvh_build.c shapes/heightfield.c shapes/hull_tables.c
            shapes/layout.c shapes/mass_properties.c shapes/mesh.c shapes/piece.c shapes/shape.c
    USES cairn_common)

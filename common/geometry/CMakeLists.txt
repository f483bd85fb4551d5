cairn_add_library(cairn_geometry
    SOURCES cast.c collide.c
            convex/clip.c convex/feature.c convex/gap.c convex/nearest.c convex/path.c
            convex/polytope.c convex/simplex.c convex/solid.c
            pairs/box_frame.c pairs/box_round.c pairs/boxes.c pairs/crease.c pairs/gather.c
            pairs/reduce.c pairs/round.c pairs/solids.c pairs/sweep.c pairs/touch.c
            pairs/triangle.c
            shapes/bounds.c shapes/bvh.c shapes/compound.c shapes/hull.c shapes/measures.c
            shapes/mesh.c shapes/piece.c shapes/shape.c shapes/wrap.c
    USES cairn_common)

cairn_add_library(cairn_collision
    SOURCES shapes/bounds.c shapes/bvh.c shapes/compound.c shapes/hull.c shapes/measures.c
            shapes/mesh.c shapes/shape.c shapes/wrap.c
    USES cairn_common)

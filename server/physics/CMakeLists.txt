cairn_add_library(cairn_physics
    SOURCES step.c workspace.c
            broadphase/broadphase.c broadphase/tree.c broadphase/tree_build.c
            broadphase/tree_search.c
            calls/bodies.c calls/body_def.c calls/checks.c calls/joints.c calls/queries.c
            calls/world.c
            dynamics/bounds.c dynamics/contact.c dynamics/inertia.c dynamics/island.c
            dynamics/joint.c dynamics/joint_pose.c dynamics/narrowphase.c dynamics/pair.c
            dynamics/refresh.c dynamics/review.c dynamics/roll.c dynamics/seam.c dynamics/sleep.c
            dynamics/stray.c
            snapshot/caches.c snapshot/essentials.c snapshot/snapshot.c
            solver/colouring.c solver/plan.c solver/solver.c
            solver/bodies/advance.c solver/bodies/load.c solver/bodies/spin.c solver/bodies/store.c
            solver/joints/aim.c solver/joints/forest.c solver/joints/rows.c solver/joints/solve.c
            solver/joints/springs.c solver/joints/transfer.c
            support/roster.c support/workers.c
    USES cairn_geometry Threads::Threads)

# Compiles the contact solver at one SIMD width, with any further compiler options.
function(cairn_add_kernel lanes)
    set(name cairn_kernel_${lanes})
    add_library(${name} OBJECT solver/contacts/bounce.c solver/contacts/kernel.c
                solver/contacts/prepare.c solver/contacts/push_out.c solver/contacts/store.c
                solver/contacts/sweep.c
                solver/contacts/warm_start.c)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_compile_definitions(${name} PRIVATE CAIRN_LANES=${lanes})
    target_compile_options(${name} PRIVATE ${ARGN})
    target_sources(cairn_physics PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

cairn_add_kernel(4)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    cairn_add_kernel(8 -mavx2)
    target_compile_definitions(cairn_physics PRIVATE CAIRN_HAS_AVX2)
endif()

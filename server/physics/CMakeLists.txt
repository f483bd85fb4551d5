cairn_add_library(cairn_physics
    SOURCES step.c workspace.c
            api/bodies.c api/body_def.c api/characters.c api/checks.c
            api/contacts.c api/joint_def.c
            api/joint_frames.c api/joints.c api/queries.c api/world.c
            bodies/divergence.c bodies/inertia.c bodies/lifecycle.c
            broadphase/bounds.c broadphase/broadphase.c broadphase/crowding.c broadphase/tree.c
            broadphase/tree_build.c broadphase/tree_search.c
            characters/character.c characters/move.c characters/push.c
            contacts/assembly.c contacts/contact.c contacts/continuous.c contacts/generate.c contacts/narrowphase.c
            contacts/neighbours.c contacts/pair.c contacts/pair_update.c contacts/round.c contacts/sensor.c
            islands/awake_set.c islands/island.c islands/sleep.c
            joints/connection.c joints/joint.c joints/layout.c joints/measure.c
            snapshot/caches.c snapshot/snapshot.c snapshot/world_state.c
            solver/colouring.c solver/context_setup.c solver/effort.c solver/plan.c solver/solver.c
            solver/bodies/integrate.c solver/bodies/load.c solver/bodies/store.c
            solver/articulations/active_set.c solver/articulations/articulations.c
            solver/articulations/cholesky.c solver/articulations/ordering.c
            solver/articulations/passivity.c solver/articulations/system.c
            solver/articulations/transfer.c
            solver/joints/batching.c solver/joints/breaking.c
            support/sorted_list.c support/workers.c
            validate/bodies.c validate/broadphase.c validate/contacts.c validate/islands.c
            validate/joints.c validate/validate.c
    USES cairn_geometry Threads::Threads)

# These have short loops of constant length, which GCC unrolls only when it is told to.
set(joint_kernel_sources solver/bodies/tracking.c solver/joints/kernel.c solver/joints/load.c
                         solver/joints/prepare.c solver/joints/solve.c solver/joints/store.c)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU" AND NOT CAIRN_SANITIZE)
    set_source_files_properties(${joint_kernel_sources} solver/articulations/cholesky.c
                                solver/articulations/system.c PROPERTIES COMPILE_OPTIONS -funroll-loops)
endif()

# Compiles the contact and joint solvers at one SIMD width, with any further compiler options.
function(cairn_add_kernel lanes)
    set(name cairn_kernel_${lanes})
    add_library(${name} OBJECT solver/contacts/correct_positions.c solver/contacts/kernel.c
                solver/contacts/prepare.c solver/contacts/restitution.c solver/contacts/solve.c
                solver/contacts/store.c solver/contacts/warm_start.c
                solver/bodies/precession.c ${joint_kernel_sources})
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

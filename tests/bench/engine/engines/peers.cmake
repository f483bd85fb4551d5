# Adds to the benchmark each peer that CMake can find, as through CMAKE_PREFIX_PATH.

find_package(box3d CONFIG QUIET)
find_package(Jolt CONFIG QUIET)
pkg_check_modules(bullet QUIET IMPORTED_TARGET bullet)
if(NOT box3d_FOUND AND NOT Jolt_FOUND AND NOT bullet_FOUND)
    return()
endif()

include(CheckLanguage)
check_language(CXX)
if(NOT CMAKE_CXX_COMPILER)
    return()
endif()
enable_language(CXX)

# A peer must not be able to break `all`.
set_target_properties(cairn-bench-engine PROPERTIES EXCLUDE_FROM_ALL ON)

# A library each, so that a peer's compiler flags reach nothing else. Sources follow the package.
function(cairn_add_peer name package)
    add_library(cairn_peer_${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
    target_compile_features(cairn_peer_${name} PRIVATE cxx_std_17)
    target_include_directories(cairn_peer_${name} PRIVATE ${PROJECT_SOURCE_DIR})
    target_link_libraries(cairn_peer_${name} PRIVATE ${package} cairn_bench_scenes)
    string(TOUPPER ${name} macro)
    target_compile_definitions(cairn-bench-engine PRIVATE BENCH_HAS_${macro})
    target_link_libraries(cairn-bench-engine PRIVATE cairn_peer_${name})
endfunction()

if(box3d_FOUND)
    cairn_add_peer(box3d box3d::box3d engines/box3d/world.cpp engines/box3d/joints.cpp)
endif()

if(Jolt_FOUND)
    # Its package picks these by our build type, but they must match the library's own.
    get_target_property(builds Jolt::Jolt IMPORTED_CONFIGURATIONS)
    if(builds STREQUAL "DISTRIBUTION")
        get_target_property(definitions Jolt::Jolt INTERFACE_COMPILE_DEFINITIONS)
        list(FILTER definitions EXCLUDE REGEX "JPH_DEBUG_RENDERER|JPH_PROFILE_ENABLED")
        set_target_properties(Jolt::Jolt PROPERTIES INTERFACE_COMPILE_DEFINITIONS
                                                    "${definitions};NDEBUG")
    endif()
    cairn_add_peer(jolt Jolt::Jolt
        engines/jolt/world.cpp engines/jolt/shapes.cpp engines/jolt/joints.cpp
        engines/jolt/characters.cpp)
    target_compile_options(cairn_peer_jolt PRIVATE -fno-rtti)
endif()

if(bullet_FOUND)
    cairn_add_peer(bullet PkgConfig::bullet engines/bullet.cpp)
endif()

cmake_minimum_required(VERSION 3.21)
project(cairn VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A rigid-body world, streamed to interpolating clients")

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl>=3.0)
pkg_search_module(msgpack REQUIRED IMPORTED_TARGET msgpack-c msgpack)

# The viewer and the tests are on by default wherever their packages are found.
pkg_check_modules(viewer_packages QUIET sdl2 epoxy cglm stb)
pkg_check_modules(test_packages QUIET criterion)
option(CAIRN_BUILD_VIEWER "Build cairn-view, which needs SDL2, libepoxy, cglm and stb"
       ${viewer_packages_FOUND})
option(CAIRN_BUILD_TESTS "Build the tests, which need Criterion" ${test_packages_FOUND})
set(CAIRN_BUILD_WEB OFF CACHE STRING
    "Build the web viewer and client: ON, OFF, or AUTO for wherever Node and clang are found")
option(CAIRN_WERROR "Treat compiler warnings as errors" OFF)
set(CAIRN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

message(STATUS "CAIRN_BUILD_VIEWER=${CAIRN_BUILD_VIEWER} CAIRN_BUILD_TESTS=${CAIRN_BUILD_TESTS}")

include(common/cmake/toolchain.cmake)
include(common/cmake/layers.cmake)
include(common/cmake/targets.cmake)

add_subdirectory(common)
add_subdirectory(common/transport)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)
cairn_check_links()
include(common/cmake/install.cmake)

enable_testing()
if(CAIRN_SANITIZE MATCHES "fuzzer")
    add_subdirectory(tests/fuzz)
elseif(CAIRN_BUILD_TESTS)
    pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
    add_subdirectory(tests)
endif()

cmake_minimum_required(VERSION 3.21)
project(cairn VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A rigid-body world, streamed to interpolating clients")

option(CAIRN_BUILD_VIEWER "Build cairn-view, which needs SDL2, libepoxy, cglm and stb" ON)
option(CAIRN_BUILD_TESTS "Build the tests, which need Criterion" ON)
option(CAIRN_WERROR "Treat compiler warnings as errors" OFF)
set(CAIRN_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

include(common/cmake/toolchain.cmake)
include(common/cmake/targets.cmake)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(uv REQUIRED IMPORTED_TARGET libuv)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
pkg_search_module(msgpack REQUIRED IMPORTED_TARGET msgpack-c msgpack)

add_subdirectory(common)
add_subdirectory(proto)
add_subdirectory(server)
add_subdirectory(client)

if(CAIRN_BUILD_TESTS)
    pkg_check_modules(criterion REQUIRED IMPORTED_TARGET criterion)
    enable_testing()
    add_subdirectory(tests)
endif()

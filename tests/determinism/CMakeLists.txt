# A project of its own, so that a cross compiler needs none of the server's packages. It builds the
# engine with the product's own settings. compare.sh drives it.
cmake_minimum_required(VERSION 3.21)
project(determinism VERSION 0 LANGUAGES C)
get_filename_component(PROJECT_SOURCE_DIR ../.. ABSOLUTE)

find_package(Threads REQUIRED)
foreach(part toolchain layers targets)
    include(${PROJECT_SOURCE_DIR}/common/cmake/${part}.cmake)
endforeach()
add_subdirectory(${PROJECT_SOURCE_DIR}/common common)
add_subdirectory(${PROJECT_SOURCE_DIR}/server/physics physics)
cairn_add_program(hashes SOURCES hashes.c USES cairn_physics)

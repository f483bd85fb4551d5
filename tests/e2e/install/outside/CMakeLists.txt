# A user's own project, built against an installed Cairn.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES C)

find_package(cairn 0.1 REQUIRED)
add_executable(outside main.c)
target_link_libraries(outside PRIVATE cairn::client)
add_executable(outside_static main.c)
target_link_libraries(outside_static PRIVATE cairn::client_static)

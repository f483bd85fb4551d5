# All but the files under platform/ are the same on every platform.
add_library(cairn_client_objects OBJECT
    commands.c focusing.c lifetime.c messaging.c playing.c sampling.c send_json.c status.c
    collision/collider.c collision/shown_cast.c
    link/connection.c
    messages/command.c messages/events.c messages/receiver.c messages/requests.c messages/values.c
    platform/posix/file.c platform/posix/poller.c platform/posix/socket.c platform/posix/system.c
    playout/arrivals.c playout/playhead.c playout/playout.c
    prediction/controller.c prediction/exact_poses.c prediction/obstacles.c prediction/pacer.c
    prediction/predictor.c prediction/smoother.c prediction/trajectory.c
    recording/keyframes.c recording/player.c recording/recorder.c recording/reader.c
    replica/centroid.c replica/curve.c replica/definition.c replica/motion.c replica/display.c
    replica/replica.c replica/resampler.c replica/shape.c replica/timeline.c)
target_include_directories(cairn_client_objects PRIVATE include)
target_link_libraries(cairn_client_objects
    PRIVATE cairn_follower cairn_geometry cairn_json cairn_schema cairn_transport PkgConfig::uv)

set(outside_libraries PkgConfig::uv PkgConfig::msgpack PkgConfig::jansson PkgConfig::openssl
    Threads::Threads m ${CMAKE_DL_LIBS})

# The archive holds the project's libraries that it uses, so that it can be installed alone.
add_library(cairn_client STATIC
    $<TARGET_OBJECTS:cairn_client_objects> $<TARGET_OBJECTS:cairn_follower>
    $<TARGET_OBJECTS:cairn_json> $<TARGET_OBJECTS:cairn_schema> $<TARGET_OBJECTS:cairn_stream>
    $<TARGET_OBJECTS:cairn_value> $<TARGET_OBJECTS:cairn_transport>
    $<TARGET_OBJECTS:cairn_geometry> $<TARGET_OBJECTS:cairn_common>)
target_link_libraries(cairn_client PRIVATE ${outside_libraries})

# Everything is compiled as hidden, so only what cairn/client.h declares is exported.
add_library(cairn_client_shared SHARED $<TARGET_OBJECTS:cairn_client_objects>)
target_link_libraries(cairn_client_shared
    PRIVATE cairn_follower cairn_geometry cairn_json cairn_schema cairn_transport ${outside_libraries})
set_target_properties(cairn_client_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# This leaves out what only programs call, such as the exit when memory runs out.
target_compile_options(cairn_common PRIVATE -ffunction-sections)
target_compile_options(cairn_transport PRIVATE -ffunction-sections)
target_link_options(cairn_client_shared PRIVATE LINKER:--gc-sections)

foreach(library cairn_client cairn_client_shared)
    target_include_directories(${library} INTERFACE
        $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
    set_target_properties(${library} PROPERTIES
        OUTPUT_NAME cairn-client
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endforeach()

# The library's files that need no system and no other library, as paths from the root.
function(cairn_portable_client_sources result)
    set(sources common/error.c common/os/address.c)
    foreach(target cairn_client_objects cairn_follower cairn_stream cairn_schema cairn_value
                   cairn_geometry cairn_common)
        cairn_folder_of(${target} folder)
        get_target_property(own ${target} SOURCES)
        list(TRANSFORM own PREPEND ${folder})
        list(FILTER own EXCLUDE REGEX "/platform/|/(send_json|index_map_put).c$|^common/(os|log|options)/")
        list(APPEND sources ${own})
    endforeach()
    list(REMOVE_DUPLICATES sources)
    set(${result} ${sources} PARENT_SCOPE)
endfunction()

add_subdirectory(platform/windows)

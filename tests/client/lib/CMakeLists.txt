# A simulated server and link, which the playout benchmark uses too.
cairn_add_library(cairn_client_model
    SOURCES model/mock.c model/trial.c model/world.c
    USES cairn_client cairn_json cairn_stream cairn_test_support PkgConfig::uv)

cairn_add_test(client_lib_test
    SOURCES link/connection_test.c link/bad_server_test.c link/player_test.c link/poller_test.c
            messages/events_test.c messages/requests_test.c messages/values_test.c
            playout/link_test.c playout/server_test.c playout/watching.c
            recording/fixture_test.c recording/recording_test.c
            replica/definition_test.c replica/paths_test.c replica/resampler_test.c
    USES cairn_client_model)

# A player against the real world, which the prediction benchmark uses too.
cairn_add_library(cairn_match_model SOURCES model/match.c USES cairn_client cairn_net cairn_world)
cairn_add_test(prediction_test SOURCES prediction/prediction_test.c USES cairn_match_model)

cairn_add_test(client_unload_test SOURCES unload_test.c USES Threads::Threads ${CMAKE_DL_LIBS})
add_dependencies(client_unload_test cairn_client_shared)
target_include_directories(client_unload_test PRIVATE ${PROJECT_SOURCE_DIR}/client/lib/include)
target_compile_definitions(client_unload_test PRIVATE
    CAIRN_SHARED_LIBRARY="$<TARGET_FILE:cairn_client_shared>")
set_target_properties(client_unload_test PROPERTIES ENABLE_EXPORTS ON)

# A sanitizer brings globals and output of its own.
if(NOT CAIRN_SANITIZE)
    add_test(NAME client_lib_shared_library COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/shared_library.sh
        $<TARGET_FILE:cairn_client_shared> ${PROJECT_SOURCE_DIR}/client/lib/include/cairn/client.h)
endif()

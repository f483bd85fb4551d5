add_test(NAME duplicate_types COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/duplicate_types.sh ${PROJECT_SOURCE_DIR})
add_test(NAME call_cycles COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/call_cycles.sh ${PROJECT_BINARY_DIR})
add_test(NAME structure_checks_can_fail COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/can_fail.sh)

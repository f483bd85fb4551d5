add_test(NAME compatibility
         COMMAND ${CAIRN_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/released_test.py
                 ${PROJECT_BINARY_DIR}/bin $<TARGET_FILE:cairn_client_shared>)
set_tests_properties(compatibility PROPERTIES TIMEOUT 300)

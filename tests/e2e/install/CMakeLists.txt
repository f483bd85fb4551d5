# A sanitized library cannot be linked by an ordinary program, and is never installed.
if(NOT CAIRN_SANITIZE)
    foreach(way install deb)
        add_test(NAME installed_by_${way}
                 COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed.sh ${way} ${PROJECT_BINARY_DIR})
        set_tests_properties(installed_by_${way} PROPERTIES
            TIMEOUT 300 SKIP_RETURN_CODE 77 RESOURCE_LOCK install_manifest)
    endforeach()
endif()

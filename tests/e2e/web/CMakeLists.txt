foreach(name client viewer)
    add_test(NAME web_${name} COMMAND ${CAIRN_NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.mjs)
    set_tests_properties(web_${name} PROPERTIES TIMEOUT 600
        ENVIRONMENT CAIRN_BUILD_DIR=${PROJECT_BINARY_DIR})
endforeach()

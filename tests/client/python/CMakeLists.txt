# Python cannot load a library that was built with a sanitizer.
if(CAIRN_SANITIZE)
    return()
endif()

# The system's own comes first, since ./run installs numpy and msgpack for that one.
find_program(CAIRN_PYTHON python3 HINTS /usr/bin)
set(environment CAIRN_BIN_DIR=${PROJECT_BINARY_DIR}/bin CC=${CMAKE_C_COMPILER}
    CAIRN_LIBRARY=$<TARGET_FILE:cairn_client_shared> PYTHONDONTWRITEBYTECODE=1
    PYTHONPATH=${PROJECT_SOURCE_DIR}/client/python/src)
foreach(name client install structs)
    add_test(NAME python_${name} COMMAND ${CAIRN_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${name}_test.py)
    set_tests_properties(python_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT "${environment}")
endforeach()

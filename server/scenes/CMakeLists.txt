set(scenes tower tower-spheres tower-capsules tower-cylinders tower-hulls tower-compounds
           pyramid dominoes bridge car ragdolls arm fountain playground)

# Each file becomes an array of bytes, and the comment on its first line its summary.
set(arrays "")
set(table "")
foreach(scene IN LISTS scenes)
    set(file ${CMAKE_CURRENT_SOURCE_DIR}/${scene}.json)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    string(MAKE_C_IDENTIFIER "TEXT_${scene}" array)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    file(READ ${file} head LIMIT 200)
    string(REGEX MATCH "^// ([^\r\n\"]*)" head "${head}")
    string(APPEND arrays "static const uint8_t ${array}[] = {${bytes}};\n")
    string(APPEND table "    {\"${scene}\", \"${CMAKE_MATCH_1}\", {${array}, sizeof ${array}}},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_scenes.inc @ONLY
     CONTENT "@arrays@\nstatic const cairn_builtin_scene SCENES[] = {\n@table@};\n")

cairn_add_library(cairn_scenes SOURCES builtin.c USES cairn_common)
target_include_directories(cairn_scenes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

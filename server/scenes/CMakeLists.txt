set(scenes tower tower-spheres tower-capsules tower-cylinders tower-hulls tower-compounds
           pyramid dominoes bridge car ragdolls arm fountain playground valley)
set(heightmaps valley.png)

# Adds a file to `arrays` as an array of bytes, and sets `file` and `array` to their names.
macro(embed name)
    set(file ${CMAKE_CURRENT_SOURCE_DIR}/${name})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    string(MAKE_C_IDENTIFIER "BYTES_${name}" array)
    file(READ ${file} hex HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${hex}")
    string(APPEND arrays "static const uint8_t ${array}[] = {${bytes}};\n")
endmacro()

set(arrays "")
set(files "")
foreach(heightmap IN LISTS heightmaps)
    embed(${heightmap})
    string(APPEND files "    {\"${heightmap}\", {${array}, sizeof ${array}}},\n")
endforeach()

# The comment on a scene's first line is its summary.
set(table "")
foreach(scene IN LISTS scenes)
    embed(${scene}.json)
    file(READ ${file} head LIMIT 200)
    string(REGEX MATCH "^// ([^\r\n\"]*)" head "${head}")
    string(APPEND table "    {\"${scene}\", \"${CMAKE_MATCH_1}\", {${array}, sizeof ${array}}},\n")
endforeach()
file(CONFIGURE OUTPUT embedded_scenes.inc @ONLY
     CONTENT "@arrays@\nstatic const cairn_builtin_scene SCENES[] = {\n@table@};
static const builtin_file FILES[] = {\n@files@};\n")

cairn_add_library(cairn_scenes SOURCES builtin.c USES cairn_common)
target_include_directories(cairn_scenes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

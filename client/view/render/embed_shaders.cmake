# Writes OUTPUT, a C file that defines cairn_glsl_<name>_<extension> for each of SHADERS.

set(source "#include \"client/view/render/shaders.h\"\n")
foreach(path IN LISTS SHADERS)
    get_filename_component(name ${path} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    file(READ ${path} bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes ${bytes})
    string(APPEND source "const char cairn_glsl_${name}[] = {${bytes}0};\n")
endforeach()
file(WRITE ${OUTPUT} "${source}")

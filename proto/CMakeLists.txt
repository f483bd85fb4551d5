add_subdirectory(value)
add_subdirectory(stream)
add_subdirectory(json)

add_subdirectory(value)
add_subdirectory(stream)

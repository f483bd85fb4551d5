add_subdirectory(value)
add_subdirectory(stream)
add_subdirectory(follower)
add_subdirectory(json)

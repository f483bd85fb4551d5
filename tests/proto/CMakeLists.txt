add_subdirectory(follower)
add_subdirectory(json)
add_subdirectory(value)
add_subdirectory(stream)

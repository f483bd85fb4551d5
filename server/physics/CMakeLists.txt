add_subdirectory(collision)

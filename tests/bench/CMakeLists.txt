add_subdirectory(engine)
add_subdirectory(codec)
add_subdirectory(fanout)
add_subdirectory(playout)

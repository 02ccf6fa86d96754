add_library(opreg_base OBJECT arena.c file.c json.c memory.c places.c shell.c spelling.c)
target_include_directories(opreg_base PUBLIC ${PROJECT_SOURCE_DIR})

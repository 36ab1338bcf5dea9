add_executable(weft_over_mpi EXCLUDE_FROM_ALL main.cpp processes.cpp iteration.cpp layer.cpp ../matrices.cpp)
target_link_libraries(weft_over_mpi PRIVATE weft::mpi weft::compiled weft_own_settings)

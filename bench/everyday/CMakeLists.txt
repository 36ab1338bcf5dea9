add_library(weft_everyday_loops OBJECT EXCLUDE_FROM_ALL loops.cpp)
target_compile_features(weft_everyday_loops PRIVATE cxx_std_20)
target_compile_options(weft_everyday_loops PRIVATE -ffast-math)
target_link_libraries(weft_everyday_loops PRIVATE weft_own_settings $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)

add_executable(weft_everyday EXCLUDE_FROM_ALL jobs.cpp ../matrices.cpp ../measure.cpp)
target_link_libraries(weft_everyday PRIVATE weft_everyday_loops weft_all_backends weft::compiled)

add_executable(weft_breadth EXCLUDE_FROM_ALL breadth.cpp ../measure.cpp)
target_link_libraries(weft_breadth PRIVATE weft_all_backends weft::compiled)

# As tests, the examples take far longer to compile than to run.
option(WEFT_QUICK_EXAMPLES "Do not optimize the examples that time nothing" ${WEFT_BUILD_TESTS})

set(examples black_scholes clusters conjugate_gradients finite_elements graph_layer graph_network multigrid pagerank
             triangles wave)
foreach(example IN LISTS examples)
  add_executable(${example} ${example}.cpp)
  target_link_libraries(${example} PRIVATE weft_all_backends weft::compiled)
  if(WEFT_QUICK_EXAMPLES AND NOT example STREQUAL "graph_layer")
    target_compile_options(${example} PRIVATE -O0)
  endif()
endforeach()

if(WEFT_HAS_MPI)
  add_executable(distributed_heat distributed_heat.cpp)
  target_link_libraries(distributed_heat PRIVATE weft::mpi weft::compiled weft_own_settings)
  target_compile_options(distributed_heat PRIVATE $<$<BOOL:${WEFT_QUICK_EXAMPLES}>:-O0>)
endif()

if(WEFT_BUILD_TESTS)
  include(tests.cmake)
endif()

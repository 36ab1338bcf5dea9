add_executable(weft_solvers EXCLUDE_FROM_ALL main.cpp system.cpp iteration.cpp incomplete_lu.cpp multigrid.cpp search.cpp
                                             ../matrices.cpp ../measure.cpp)
target_link_libraries(weft_solvers PRIVATE weft::weft weft::compiled weft_own_settings)

if(WEFT_HAS_CUDA)
  target_sources(weft_solvers PRIVATE cusparse_krylov.cpp ../peers/cusparse.cpp ../peers/cublas.cpp)
  target_link_libraries(weft_solvers PRIVATE CUDA::cusparse CUDA::cublas)
elseif(TARGET weft_bench_eigen)
  target_link_libraries(weft_solvers PRIVATE weft_bench_eigen)
  target_compile_definitions(weft_solvers PRIVATE WEFT_BENCH_EIGEN)
endif()
